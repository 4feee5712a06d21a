// Assembles the sample from batches of products, wherever those are rendered.
import pMap from 'p-map';
import type { GroundTruth } from '../dataset/dataset.ts';
import { range, splitIntoChunks } from '../math/arrays.ts';
import type { TaskOptions } from '../pipeline/run.ts';
import type { SampleSettings } from './listing.ts';
import type { Product, SampleFile } from './render-product.ts';

export type { SampleSettings };

export interface SampleFiles {
  /** An image and a description for each bag, and a sheet with gaps. */
  readonly files: SampleFile[];
  /** The words that are true of each image. The first is its main colour. */
  readonly groundTruth: GroundTruth;
}

export const DEFAULT_SAMPLE_SETTINGS: SampleSettings = { count: 600, seed: 1 };

const PRODUCT_BATCH_SIZE = 12;

/** Needs `OffscreenCanvas`. */
export async function renderProductBatch(request: { indices: number[]; settings: SampleSettings }): Promise<Product[]> {
  const { renderProduct } = await import('./render-product.ts');
  return Promise.all(request.indices.map((index) => renderProduct(index, request.settings)));
}

/** Two in five of the bags have their colour, and another two in five their finish. */
async function createSheet(settings: SampleSettings): Promise<SampleFile> {
  const { createListing } = await import('./listing.ts');
  const rows = range(settings.count).map((index) => {
    const { imagePath, bag } = createListing(index, settings);
    return `${imagePath},${index % 5 < 2 ? bag.colour.name : ''},${index % 5 > 2 ? bag.finish : ''}\n`;
  });
  return { path: 'products.csv', bytes: new TextEncoder().encode(`image,colour,finish\n${rows.join('')}`) };
}

/** The files do not depend on `concurrency`, the number of batches in flight. */
export async function generateSampleFiles(
  renderProducts: typeof renderProductBatch,
  settings: SampleSettings,
  { signal, onProgress, concurrency = 1 }: TaskOptions & { concurrency?: number } = {},
): Promise<SampleFiles> {
  let done = 0;
  async function renderBatch(indices: number[]): Promise<Product[]> {
    const batch = await renderProducts({ indices, settings });
    signal?.throwIfAborted();
    onProgress?.({ stage: 'Drawing the sample', done: (done += batch.length), total: settings.count });
    return batch;
  }
  const batches = splitIntoChunks(range(settings.count), PRODUCT_BATCH_SIZE);
  const products = (await pMap(batches, renderBatch, { concurrency, signal })).flat();
  return {
    files: [...products.flatMap(({ image, text }) => [image, text]), await createSheet(settings)],
    groundTruth: {
      name: 'the drawn bags',
      values: new Map(products.map(({ image, groundTruth }) => [image.path, groundTruth])),
    },
  };
}
