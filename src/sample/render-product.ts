import { getGroundTruth } from './bag.ts';
import { drawBag, IMAGE_SIZE, type RenderContexts } from './draw-bag.ts';
import type { CanvasContext } from './hardware.ts';
import { createListing, type SampleSettings } from './listing.ts';

export interface SampleFile {
  readonly path: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

export interface Product {
  readonly image: SampleFile;
  readonly text: SampleFile;
  readonly groundTruth: string[];
}

let contexts: RenderContexts | undefined;

function createContext(side: number, alpha: boolean): CanvasContext {
  // Every image is read back, which is slow from the GPU.
  const context = new OffscreenCanvas(side, side).getContext('2d', { alpha, willReadFrequently: true });
  if (!context) throw new Error('Cannot render the sample: OffscreenCanvas has no 2D context in this browser.');
  return context;
}

/** Calls may overlap: the canvas is copied before the first `await`. */
export async function renderProduct(index: number, settings: SampleSettings): Promise<Product> {
  contexts ??= { context: createContext(IMAGE_SIZE, false), scratchContext: createContext(256, true) };
  const { imagePath, textPath, text, bag, sampler } = createListing(index, settings);
  drawBag(contexts, sampler, bag);
  const jpeg = await contexts.context.canvas.convertToBlob({ type: 'image/jpeg', quality: 0.9 });
  return {
    image: { path: imagePath, bytes: new Uint8Array(await jpeg.arrayBuffer()) },
    text: { path: textPath, bytes: new TextEncoder().encode(text) },
    groundTruth: getGroundTruth(bag),
  };
}
