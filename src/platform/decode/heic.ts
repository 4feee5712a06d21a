import startLibheif from 'libheif-js/libheif-wasm/libheif-bundle.mjs';
import { DAMAGED, InvalidImageError } from '../../dataset/file-kinds.ts';
import { validatePixelCount } from '../../dataset/limits.ts';
import type { Raster } from './raster.ts';

const libheif = await startLibheif();
/** One decoder, as each frees its last file only when it is given the next. */
const decoder = new libheif.HeifDecoder();

/** The primary image, upright. One call at a time. */
export async function decodeHeic(bytes: Uint8Array): Promise<Raster> {
  const images = decoder.decode(bytes);
  try {
    const image = images.find((candidate) => candidate.is_primary()) ?? images.at(0);
    if (!image) throw new InvalidImageError(DAMAGED);
    const [width, height] = [image.get_width(), image.get_height()];
    validatePixelCount(width, height);
    const pixels = new Uint8Array(4 * width * height);
    // `image.display` hides the error code, and never calls back after an exception.
    const decoded = await libheif.heif_js_decode_image2(
      image.handle,
      libheif.heif_colorspace.heif_colorspace_RGB,
      libheif.heif_chroma.heif_chroma_interleaved_RGBA,
    );
    if (decoded?.code === libheif.heif_error_code.heif_error_Memory_allocation_error) {
      throw new Error(`There is no memory left to decode ${width} × ${height} pixels.`);
    }
    if (!decoded || decoded.code) throw new InvalidImageError(DAMAGED);
    const [{ data, stride }] = decoded.channels;
    for (let row = 0; row < height; row++)
      pixels.set(data.subarray(row * stride, row * stride + 4 * width), 4 * width * row);
    libheif.heif_image_release(decoded.image);
    return { width, height, pixels, alpha: 'straight' };
  } finally {
    for (const image of images) image.free();
  }
}
