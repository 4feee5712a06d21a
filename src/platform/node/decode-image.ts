// Node's codecs. Each library loads on first use, because sharp takes a tenth of a second in every worker.
import { setImmediate } from 'node:timers/promises';
import { once } from 'es-toolkit';
import { DAMAGED, InvalidImageError, isOutOfMemoryError } from '../../dataset/file-kinds.ts';
import { acquireBufferCopy } from '../../math/buffer-pool.ts';
import { createImageDecoder, type DecodeRaster } from '../decode/image-decoder.ts';
import { convertSamplesToRaster, type Raster, type Size } from '../decode/raster.ts';

const loadImageRs = once(() => import('@napi-rs/image'));
const loadSharp = once(async () => {
  const { default: sharp } = await import('sharp');
  // No file is decoded twice in a row, and the pool already has a worker for each core.
  sharp.cache(false);
  sharp.concurrency(1);
  return sharp;
});

/** `samples` are 8-bit grey, RGB or RGBA. */
function createRaster(samples: Uint8Array, { width, height }: Size): Raster {
  const channelCount = samples.length / (width * height);
  if (channelCount === 4) return { width, height, pixels: acquireBufferCopy(samples), alpha: 'straight' };
  if (channelCount !== 1 && channelCount !== 3) throw new InvalidImageError(DAMAGED);
  return convertSamplesToRaster(samples, { width, height });
}

function throwDecodeError(error: unknown): never {
  throw isOutOfMemoryError(error) ? error : new InvalidImageError(DAMAGED, { cause: error });
}

const decodeWithImageRs: DecodeRaster = async (bytes, header) => {
  const { Transformer } = await loadImageRs();
  // Its memory is freed only between turns of the event loop, and a port delivers up to 1,000 messages in one turn.
  await setImmediate();
  try {
    return createRaster(new Transformer(bytes).rawPixelsSync(), header);
  } catch (error) {
    return throwDecodeError(error);
  }
};

const decodeWithSharp: DecodeRaster = async (bytes, _header, reducedSize) => {
  const sharp = await loadSharp();
  // The header has already been checked against the pixel limit and for truncation. Browsers ignore warnings too.
  const image = sharp(bytes, { ignoreIcc: true, limitInputPixels: false, failOn: 'error' });
  if (reducedSize) image.resize({ ...reducedSize, fit: 'fill', kernel: 'linear' });
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true }).catch(throwDecodeError);
  return createRaster(data, info);
};

async function isCmyk(bytes: Uint8Array): Promise<boolean> {
  const sharp = await loadSharp();
  return (await sharp(bytes, { limitInputPixels: false }).metadata().catch(throwDecodeError)).space === 'cmyk';
}

/**
 * sharp decodes all but three kinds of file. It cannot read BMP, it converts CMYK by a profile, which browsers do not,
 * and its fixed cost per call is more than image-rs takes for the whole of a small JPEG.
 */
const decodeRaster: DecodeRaster = async (bytes, header, reducedSize) => {
  if (header.format === 'bmp') return decodeWithImageRs(bytes, header);
  const useSharp = () => decodeWithSharp(bytes, header, reducedSize);
  if (header.format !== 'jpeg' || (reducedSize && !(await isCmyk(bytes)))) return useSharp();
  // libjpeg tolerates more damage.
  return decodeWithImageRs(bytes, header).catch(useSharp);
};

export const decodeImage = createImageDecoder(decodeRaster);
