import { createImageDecoder, type DecodeRaster } from '../../decode/image-decoder.ts';
import { reportStartError } from '../worker-scope.ts';
import { decodeBitmap } from './bitmaps.ts';
import { decodeFrame } from './frames.ts';

const decodeRaster: DecodeRaster = (bytes, header, reducedSize) => {
  // The frames of WebP and AVIF come in many colour spaces, which a bitmap resolves.
  if (typeof ImageDecoder === 'undefined' || header.format === 'avif' || header.format === 'webp') {
    return decodeBitmap(bytes);
  }
  return decodeFrame(bytes, header, reducedSize).catch(() => decodeBitmap(bytes));
};

export const decodeImage = createImageDecoder(decodeRaster, reportStartError);
