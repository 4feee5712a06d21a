// The decoder alone, in a worker as the pool runs it, so that tests can see its pixels.
import { decodeImage } from '../../src/platform/browser/decode/decode-image.ts';
import { startBestKernels } from '../../src/platform/browser/start-math.ts';
import { serveService } from '../../src/platform/browser/worker-scope.ts';

const { prototype } = OffscreenCanvasRenderingContext2D;
const { getImageData } = prototype;
const { createImageBitmap } = globalThis;

/** Ways to make this browser behave like another. */
const QUIRKS = {
  'no ImageDecoder': () => Reflect.deleteProperty(globalThis, 'ImageDecoder'),
  'no VideoFrame': () => Reflect.deleteProperty(globalThis, 'VideoFrame'),
  'noisy canvas': () => {
    prototype.getImageData = function (...area) {
      const image = getImageData.apply(this, area);
      for (let offset = 40; offset < image.data.length; offset += 1996) image.data[offset] ^= 1;
      return image;
    };
  },
  'exact canvas': () => (prototype.getImageData = getImageData),
  'no memory for a bitmap': () => {
    const error = new DOMException('The ImageBitmap could not be allocated.', 'InvalidStateError');
    globalThis.createImageBitmap = (source) =>
      source instanceof Blob ? Promise.reject(error) : createImageBitmap(source);
  },
  'no memory for an array': () => {
    globalThis.Uint8Array = new Proxy(Uint8Array, {
      construct(target, values) {
        if (typeof values[0] === 'number') throw new RangeError('Array buffer allocation failed');
        return new target(...values);
      },
    });
  },
};
export type Quirk = keyof typeof QUIRKS;

const service = {
  decodeImage: ({ bytes, maxSide }) => decodeImage(bytes, maxSide),
  applyQuirks: (quirks: Quirk[]) => quirks.forEach((quirk) => QUIRKS[quirk]()),
};
await startBestKernels();
serveService(() => service);
