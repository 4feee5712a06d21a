// node bench/pretrained.ts [speed]: each image encoder's processor time on one core, and its few-shot accuracy
// on the scenes by nearest class mean, at several input sizes. `npm run models` downloads the models.
import { readdirSync, readFileSync } from 'node:fs';
import { argMax, dotFloats, mean, normaliseVector, range } from '../src/math/arrays.ts';
import { createRandom } from '../src/math/random.ts';
import { sumRows } from '../src/pipeline/extractors/extractor.ts';
import type { ImageEncoder } from '../src/pretrained/encoder.ts';
import { loadImageEncoder } from '../src/pretrained/image-encoder.ts';
import { decodeInNode } from '../src/testing/decode.ts';
import { drawBlobs } from '../src/testing/images.ts';
import { createRealModelReader } from '../src/testing/model-reader.ts';
import { requireSharedData } from '../src/testing/shared-data.ts';

const CONFIGURATIONS = [
  ['dinov2-small', 112],
  ['dinov2-small', 168],
  ['dinov2-small', 224],
  ['siglip-base', 224],
] as const;
const EXAMPLE_COUNTS = [1, 5];
const IMAGES_PER_CLASS = 16;
const DRAW_COUNT = 200;
const TIMED_IMAGE_COUNT = 10;

/** The least processor time per image, in milliseconds. */
async function measureTime(encoder: ImageEncoder): Promise<number> {
  const image = drawBlobs(1, 640, 480);
  const times: number[] = [];
  for (let index = 0; index < TIMED_IMAGE_COUNT; index++) {
    const start = process.threadCpuUsage();
    await encoder.embed([image]);
    const { user, system } = process.threadCpuUsage(start);
    times.push((user + system) / 1000);
  }
  return Math.min(...times);
}

async function embedScenes(encoder: ImageEncoder): Promise<Float32Array[][]> {
  const directory = requireSharedData('scenes15/train');
  const embeddingsByClass: Float32Array[][] = [];
  for (const label of readdirSync(directory)) {
    const names = createRandom(1).shuffle(readdirSync(`${directory}/${label}`), IMAGES_PER_CLASS);
    const outputs = await encoder.embed(
      names.map((name) => decodeInNode(readFileSync(`${directory}/${label}/${name}`))),
    );
    embeddingsByClass.push(outputs.map(({ embedding }) => embedding));
  }
  return embeddingsByClass;
}

function computeAccuracy(embeddingsByClass: Float32Array[][], exampleCount: number, draw: number): number {
  const random = createRandom(draw);
  const shuffled = embeddingsByClass.map((embeddings) => random.shuffle(embeddings));
  const means = shuffled.map((embeddings) => normaliseVector(sumRows(embeddings.slice(0, exampleCount))));
  const predictLabel = (embedding: Float32Array) => argMax(means.map((classMean) => dotFloats(classMean, embedding)));
  return mean(
    shuffled.flatMap((embeddings, label) =>
      embeddings.slice(exampleCount).map((embedding) => Number(predictLabel(embedding) === label)),
    ),
  );
}

const readModel = createRealModelReader();
for (const [id, inputSize] of CONFIGURATIONS) {
  const encoder = await loadImageEncoder(readModel, id, { inputSize });
  const cells = [`${(await measureTime(encoder)).toFixed(0)} ms`];
  if (process.argv[2] !== 'speed') {
    const embeddingsByClass = await embedScenes(encoder);
    for (const count of EXAMPLE_COUNTS) {
      const accuracy = mean(range(DRAW_COUNT).map((draw) => computeAccuracy(embeddingsByClass, count, draw)));
      cells.push(`${count}-shot ${(100 * accuracy).toFixed(1)}%`);
    }
  }
  console.log(`${id} at ${inputSize} px: ${cells.join(', ')}`);
  encoder.dispose();
}
