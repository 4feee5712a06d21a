import { describe, expect, test } from 'vitest';
import { dot, normaliseVector } from '../math/arrays.ts';
import { getRows } from '../math/matrix.ts';
import { drawBlobs, drawUniformImage, paintImage } from '../testing/images.ts';
import { createModelReader, createRealModelReader, hasRealModel } from '../testing/model-reader.ts';
import {
  computeMinCosine,
  drawReferenceImages,
  MIN_FLOAT_COSINE,
  MIN_QUANTISED_COSINE,
  readRecordedOutputs,
  RECORDED_COUNT,
  REFERENCE_TEXTS,
} from '../testing/pretrained-inputs.ts';
import { getTinyModelFiles, readTinyModel } from '../testing/tiny-model.ts';
import { PRETRAINED_MODEL_IDS } from './catalogue.ts';
import { loadImageEncoder } from './image-encoder.ts';
import { loadTextEncoder } from './text-encoder.ts';

const recorded = readRecordedOutputs();
const images = drawReferenceImages().slice(0, RECORDED_COUNT);
const getEmbeddings = (outputs) => outputs.map(({ embedding }) => embedding);

describe.for([
  { size: 'tiny', backend: 'tfjs-float32', minCosine: MIN_FLOAT_COSINE, readModel: readTinyModel },
  { size: 'tiny', backend: 'wasm-int8', minCosine: MIN_QUANTISED_COSINE, readModel: readTinyModel },
  { size: 'real', backend: 'wasm-int8', minCosine: MIN_QUANTISED_COSINE, readModel: createRealModelReader() },
])('the $size models on $backend agree with the Transformers library', ({ size, backend, minCosine, readModel }) => {
  test.for(PRETRAINED_MODEL_IDS)('on images: %s', async (id, { skip }) => {
    skip(size === 'real' && !hasRealModel(id));
    const encoder = await loadImageEncoder(readModel, id, { backend });
    expect(computeMinCosine(getEmbeddings(await encoder.embed(images)), recorded[size].images[id])).toBeGreaterThan(
      minCosine,
    );
  });

  test('on tokens and texts', async ({ skip }) => {
    skip(size === 'real' && !hasRealModel('siglip-base'));
    const encoder = await loadTextEncoder(readModel, 'siglip-base', { backend });
    expect(REFERENCE_TEXTS.map((text) => encoder.tokenize(text))).toEqual(recorded[size].tokens);
    const embeddings = await encoder.embed(REFERENCE_TEXTS.slice(0, RECORDED_COUNT));
    expect(computeMinCosine(embeddings, recorded[size].texts)).toBeGreaterThan(minCosine);
    expect([encoder.logitScale, encoder.logitBias].map(Math.round)).toEqual(size === 'real' ? [117, -13] : [10, -1]);
  });
});

describe.for(PRETRAINED_MODEL_IDS)('%s', (id) => {
  test('an embedding does not depend on the other images, or on later changes to the pixels', async () => {
    const encoder = await loadImageEncoder(readTinyModel, id);
    const image = drawBlobs(3, 40);
    const [expected] = await encoder.embed([image]);
    const pending = encoder.embed([images[0], image]);
    image.rgba.fill(0);
    expect((await pending)[1]).toEqual(expected);
  });

  test('images of extreme shapes give unit vectors', async () => {
    const encoder = await loadImageEncoder(readTinyModel, id);
    const outputs = await encoder.embed([drawUniformImage(0, 1), drawBlobs(1, 1, 900), drawUniformImage(255, 3000, 2)]);
    for (const { embedding } of outputs) expect(dot(embedding, embedding)).toBeCloseTo(1, 4);
  });

  test.for(['wasm-int8', 'tfjs-float32'])('on %s, a changed corner changes its own patch most', async (backend) => {
    const inputSize = 112;
    const encoder = await loadImageEncoder(readTinyModel, id, { backend, inputSize });
    const patchSize = inputSize / encoder.gridSize;
    const marked = paintImage(inputSize, inputSize, (x, y) => (x >= inputSize - patchSize && y < patchSize ? 0 : 200));
    const outputs = await encoder.embed([drawUniformImage(200, inputSize), marked], { includePatches: true });
    const [before, after] = outputs.map(({ patches }) => getRows(patches));
    const cosines = before.map((row, index) => dot(row, after[index]));
    expect([cosines.length, cosines.indexOf(Math.min(...cosines))]).toEqual([
      encoder.gridSize ** 2,
      encoder.gridSize - 1,
    ]);
    expect(after[0].length).toBe(outputs[1].embedding.length);
    expect(dot(after[0], normaliseVector(after[0]))).toBeCloseTo(1, 4);
  });
});

test('an invalid request is rejected with its cause', async () => {
  await expect(loadImageEncoder(readTinyModel, 'dinov2-small', { inputSize: 100 })).rejects.toThrow(
    /100 .* multiple of 14/,
  );
  await expect(loadTextEncoder(readTinyModel, 'dinov2-small')).rejects.toThrow('dinov2-small has no text encoder');
  const readQuantised = createModelReader((id, name) => new Blob([getTinyModelFiles(id)[name]]).stream());
  await expect(loadImageEncoder(readQuantised, 'dinov2-small', { backend: 'webgpu' })).rejects.toThrow(
    'with its floats',
  );
  const encoder = await loadImageEncoder(readQuantised, 'dinov2-small');
  encoder.dispose();
  await expect(encoder.embed(images)).rejects.toThrow('disposed');
});
