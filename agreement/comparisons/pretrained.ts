import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { normaliseVector } from '../../src/math/arrays.ts';
import { PRETRAINED_MODEL_IDS, PRETRAINED_MODELS, type PretrainedModelId } from '../../src/pretrained/catalogue.ts';
import type { Backend } from '../../src/pretrained/encoder.ts';
import { loadImageEncoder } from '../../src/pretrained/image-encoder.ts';
import { loadTextEncoder } from '../../src/pretrained/text-encoder.ts';
import { createRealModelReader, hasRealModel, MODELS_DIRECTORY } from '../../src/testing/model-reader.ts';
import {
  computeMinCosine,
  drawReferenceImages,
  FIXTURE_URL,
  MIN_FLOAT_COSINE,
  MIN_QUANTISED_COSINE,
  RECORDED_COUNT,
  type RecordedOutputs,
  REFERENCE_TEXTS,
} from '../../src/testing/pretrained-inputs.ts';
import { getTinyModelFiles } from '../../src/testing/tiny-model.ts';
import type { RgbaImage } from '../../src/vision/image.ts';
import { callReference } from '../reference.ts';
import { compareValues, type ComparisonResult } from '../result.ts';
import { installTransformers } from '../tools/install.ts';
import { openGpuWorker } from '../webgpu/open-worker.ts';

const TOOL = 'Transformers';
const NODE_BACKENDS = ['wasm-int8', 'tfjs-float32'] as const;
/** The software adapter takes minutes for one image at full size. */
const GPU_GRID_SIZE = 3;
const GPU_IMAGE_COUNT = 3;

function requireTools(): void {
  if (!PRETRAINED_MODEL_IDS.every(hasRealModel))
    throw new Error('A pretrained model is missing: run "npm run models".');
  installTransformers();
}

function embedImagesInReference(directory: string, images: readonly RgbaImage[], inputSize: number): number[][] {
  const matrices = images.map(({ width, height, rgba }) => ({ rows: height, cols: width * 4, data: rgba }));
  return callReference('embed_images', directory, matrices, inputSize);
}

const embedTextsInReference = (directory: string) =>
  callReference<{ tokens: number[][]; embeddings: number[][] }>('embed_texts', directory, REFERENCE_TEXTS);

function compareEmbeddings(
  subject: string,
  backend: Backend,
  actual: ArrayLike<number>[],
  expected: number[][],
): ComparisonResult {
  const cosine = computeMinCosine(actual, expected);
  const minCosine = backend === 'wasm-int8' ? MIN_QUANTISED_COSINE : MIN_FLOAT_COSINE;
  return {
    subject: `${subject}, ${backend}`,
    tool: TOOL,
    measured: `least cosine ${cosine.toFixed(6)} of ${expected.length}`,
    required: `at least ${minCosine}`,
    passed: cosine >= minCosine,
  };
}

export async function* comparePretrainedModels(): AsyncIterable<ComparisonResult> {
  requireTools();
  const readModel = createRealModelReader({ includeFloats: true, includeTextFloats: true });
  const images = drawReferenceImages();
  for (const id of PRETRAINED_MODEL_IDS) {
    const { title, inputSize } = PRETRAINED_MODELS[id];
    const subject = `${title}, drawn images`;
    const expected = embedImagesInReference(join(MODELS_DIRECTORY, id), images, inputSize);
    for (const backend of NODE_BACKENDS) {
      const encoder = await loadImageEncoder(readModel, id, { backend });
      const actual = (await encoder.embed(images)).map(({ embedding }) => embedding);
      encoder.dispose();
      yield compareEmbeddings(subject, backend, actual, expected);
    }
  }

  const { tokens, embeddings } = embedTextsInReference(join(MODELS_DIRECTORY, 'siglip-base'));
  const subject = 'SigLIP base, texts';
  for (const backend of NODE_BACKENDS) {
    const encoder = await loadTextEncoder(readModel, 'siglip-base', { backend });
    if (backend === 'wasm-int8')
      yield compareValues(
        subject,
        TOOL,
        'tokens',
        REFERENCE_TEXTS.flatMap((text) => encoder.tokenize(text)),
        tokens.flat(),
      );
    yield compareEmbeddings(subject, backend, await encoder.embed(REFERENCE_TEXTS), embeddings);
    encoder.dispose();
  }
}

export async function* compareWebGpu(): AsyncIterable<ComparisonResult> {
  requireTools();
  const images = drawReferenceImages().slice(0, GPU_IMAGE_COUNT);
  const gpu = await openGpuWorker(createRealModelReader({ includeFloats: true }));
  try {
    for (const id of PRETRAINED_MODEL_IDS) {
      const { title, patchSize } = PRETRAINED_MODELS[id];
      const inputSize = GPU_GRID_SIZE * patchSize;
      const expected = embedImagesInReference(join(MODELS_DIRECTORY, id), images, inputSize);
      yield compareEmbeddings(
        `${title}, drawn images at ${inputSize} px`,
        'webgpu',
        await gpu.embedOnGpu(id, images, inputSize),
        expected,
      );
    }
  } finally {
    await gpu.close();
  }
}

function recordOutputs(getDirectory: (id: PretrainedModelId) => string): RecordedOutputs {
  const roundVector = (vector: number[]) =>
    Array.from(normaliseVector(Float32Array.from(vector)), (value) => Number(value.toFixed(4)));
  const images = drawReferenceImages().slice(0, RECORDED_COUNT);
  const recordImages = (id: PretrainedModelId) =>
    embedImagesInReference(getDirectory(id), images, PRETRAINED_MODELS[id].inputSize).map(roundVector);
  const { tokens, embeddings } = embedTextsInReference(getDirectory('siglip-base'));
  return {
    images: { 'dinov2-small': recordImages('dinov2-small'), 'siglip-base': recordImages('siglip-base') },
    tokens,
    texts: embeddings.slice(0, RECORDED_COUNT).map(roundVector),
  };
}

function writeTinyModel(id: PretrainedModelId): string {
  const directory = mkdtempSync(join(tmpdir(), 'sightwords-model-'));
  process.on('exit', () => rmSync(directory, { recursive: true }));
  for (const [name, bytes] of Object.entries(getTinyModelFiles(id))) writeFileSync(join(directory, name), bytes);
  return directory;
}

export function recordPretrainedFixtures(): void {
  requireTools();
  const outputs = { tiny: recordOutputs(writeTinyModel), real: recordOutputs((id) => join(MODELS_DIRECTORY, id)) };
  writeFileSync(FIXTURE_URL, `${JSON.stringify(outputs)}\n`);
}
