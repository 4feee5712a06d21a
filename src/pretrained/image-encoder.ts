// The image encoders: DINOv2 (Oquab et al., 2023) and SigLIP (Zhai et al., 2023).
import { normaliseVector, range, splitIntoChunks } from '../math/arrays.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, stackRows } from '../math/matrix.ts';
import type { RgbaImage } from '../vision/image.ts';
import { PRETRAINED_MODELS, type PretrainedModelId } from './catalogue.ts';
import type { Backend, ImageEmbedding, ImageEncoder, ModelReader } from './encoder.ts';
import { createKernelHeap } from './kernel-heap.ts';
import { loadRuntime } from './load-runtime.ts';
import { interpolatePositions, writePatches } from './preprocess.ts';
import { encodeTokens, poolByAttention } from './transformer.ts';
import { openWeights, type Weights } from './weights.ts';

interface ImageEncoderOptions {
  readonly backend?: Backend;
  /** A multiple of the model's patch size. */
  readonly inputSize?: number;
}

const ARCHITECTURES = {
  'dinov2-small': { means: [0.485, 0.456, 0.406], standardDeviations: [0.229, 0.224, 0.225], geluForm: 'erf' },
  'siglip-base': { means: [0.5, 0.5, 0.5], standardDeviations: [0.5, 0.5, 0.5], geluForm: 'tanh' },
} as const;
const MAX_INPUT_SIZE = 1024;

function sliceRows({ cols, data }: Matrix, start: number, rows: number): Matrix {
  return { rows, cols, data: data.subarray(start * cols, (start + rows) * cols) };
}

/** The term added to the projected patches. A class token is a patch of zeros, so its term cancels their bias. */
async function readPositionTerms(weights: Weights, gridSize: number): Promise<Matrix> {
  const positions = await weights.readFloats('positions');
  if (!weights.tensors.has('cls_token')) return interpolatePositions(positions, gridSize);
  const [classToken, bias] = await Promise.all([weights.readFloats('cls_token'), weights.readFloats('patches.bias')]);
  const classTerm = classToken.data.map((value, index) => value + positions.data[index] - bias.data[index]);
  return stackRows([
    classTerm,
    ...getRows(interpolatePositions(sliceRows(positions, 1, positions.rows - 1), gridSize)),
  ]);
}

/** DINOv2's embedding: the class token, joined to the mean of `patchTokens`. */
function joinTokens(classToken: Float32Array, patchTokens: readonly Float32Array[]): Float32Array {
  const width = classToken.length;
  const joined = new Float32Array(2 * width);
  joined.set(classToken);
  for (const token of patchTokens) {
    for (let index = 0; index < width; index++) joined[width + index] += token[index] / patchTokens.length;
  }
  return normaliseVector(joined);
}

export async function createImageEncoder(
  weights: Weights,
  id: PretrainedModelId,
  options: ImageEncoderOptions,
): Promise<ImageEncoder> {
  const { patchSize, inputSize: defaultInputSize } = PRETRAINED_MODELS[id];
  const { backend = 'wasm-int8', inputSize = defaultInputSize } = options;
  const gridSize = inputSize / patchSize;
  if (!Number.isInteger(gridSize) || gridSize < 1 || inputSize > MAX_INPUT_SIZE) {
    throw new Error(
      `Invalid inputSize ${inputSize} for ${id}: expected a multiple of ${patchSize} up to ${MAX_INPUT_SIZE}.`,
    );
  }
  const layout = { ...ARCHITECTURES[id], inputSize, patchSize };
  const heap = await createKernelHeap();
  const positionTerms = await readPositionTerms(weights, gridSize);
  const probe = weights.tensors.has('head.probe') ? await weights.readFloats('head.probe') : undefined;
  const runtime = await loadRuntime(weights, backend, layout.geluForm);
  const [tokenCount, patchCount] = [positionTerms.rows, gridSize ** 2];

  async function embedBatch(images: readonly RgbaImage[], includePatches: boolean): Promise<ImageEmbedding[]> {
    const pixels = createZeroMatrix(images.length * tokenCount, 3 * patchSize ** 2);
    images.forEach((image, index) =>
      writePatches(heap, image, layout, sliceRows(pixels, (index + 1) * tokenCount - patchCount, patchCount).data),
    );
    const [output, patchOutput] = await runtime.run((operations) => {
      const inputs = operations.add(
        operations.linear(operations.upload(pixels), 'patches'),
        operations.upload(positionTerms),
      );
      const tokens = encodeTokens(operations, inputs, images.length);
      return probe
        ? poolByAttention(operations, tokens, stackRows(images.map(() => probe.data)), includePatches)
        : [tokens];
    });
    return range(images.length).map((index) => {
      if (probe) {
        const embedding = normaliseVector(getRow(output, index));
        if (!includePatches) return { embedding };
        return {
          embedding,
          patches: stackRows(getRows(sliceRows(patchOutput, index * tokenCount, tokenCount)).map(normaliseVector)),
        };
      }
      const [classToken, ...patchTokens] = getRows(sliceRows(output, index * tokenCount, tokenCount));
      const embedding = joinTokens(classToken, patchTokens);
      if (!includePatches) return { embedding };
      return { embedding, patches: stackRows(patchTokens.map((token) => joinTokens(classToken, [token]))) };
    });
  }

  return {
    backend,
    inputSize,
    gridSize,
    batchSize: runtime.batchSize,
    async embed(images, { includePatches = false } = {}) {
      const batches = splitIntoChunks(images, runtime.batchSize).map((batch) => embedBatch(batch, includePatches));
      return (await Promise.all(batches)).flat();
    },
    dispose: () => runtime.dispose(),
  };
}

export async function loadImageEncoder(
  readModel: ModelReader,
  id: PretrainedModelId,
  options: ImageEncoderOptions = {},
): Promise<ImageEncoder> {
  return createImageEncoder(await openWeights(readModel, id, 'image'), id, options);
}
