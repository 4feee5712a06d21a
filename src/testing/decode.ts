import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';
import { InvalidImageError } from '../dataset/file-kinds.ts';
import type { RgbaImage } from '../vision/image.ts';

/** Decodes an opaque PNG or a JPEG in Node, where the browser's decoders are missing. */
export function decodeInNode(bytes: Uint8Array): RgbaImage {
  const isPng = bytes[0] === 0x89;
  try {
    const { width, height, data } = isPng ? PNG.sync.read(Buffer.from(bytes)) : jpeg.decode(bytes, { useTArray: true });
    return { width, height, rgba: new Uint8Array(data), storedGrey: false };
  } catch (cause) {
    throw new InvalidImageError(`The image is damaged: ${(cause as Error).message}`);
  }
}

/** `decodeInNode` with the signature that the pool takes. Images keep their size. */
export function decodeImageInNode(bytes: ArrayBuffer): Promise<RgbaImage> {
  return Promise.resolve(new Uint8Array(bytes)).then(decodeInNode);
}
