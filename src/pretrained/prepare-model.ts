// Converts a publisher's files to the parts that the encoders load, holding one tensor at a time.
import { roundUp } from '../math/arrays.ts';
import { type ModelFile, PRETRAINED_MODELS, type PretrainedModelId } from './catalogue.ts';
import { createKernelHeap, DEPTH_MULTIPLE, type KernelHeap } from './kernel-heap.ts';
import { type NamedTensor, readTensors } from './safetensors.ts';
import {
  getFloatPartName,
  getQuantisedPartName,
  type Manifest,
  MANIFEST_PART,
  type TensorInfo,
  type Tower,
} from './weights.ts';

interface ModelPart {
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

interface PrepareOptions {
  /** Also emits the image encoder's float32 weights, which WebGPU needs. */
  readonly includeFloats?: boolean;
  /** The same for the text encoder, whose float32 backend is only a reference. */
  readonly includeTextFloats?: boolean;
}

/** Applied in order, these give both publishers' tensors the same names. */
const RENAMINGS: readonly (readonly [RegExp, string])[] = [
  [/^(text_model\.|(?=logit_))/, 'text.'],
  [/^(vision_model\.|(?!text\.))/, 'image.'],
  [/encoder\.layers?\./, 'block.'],
  [/embeddings\.patch_embeddings?(\.projection)?/, 'patches'],
  [/embeddings\.position_embedding.*/, 'positions'],
  [/embeddings\.token_embedding.*/, 'tokens'],
  [/embeddings\./, ''],
  [/attention\.attention\.query|self_attn\.q_proj/, 'query'],
  [/attention\.attention\.key|self_attn\.k_proj/, 'key'],
  [/attention\.attention\.value|self_attn\.v_proj/, 'value'],
  [/attention\.output\.dense|(self_attn|attention)\.out_proj/, 'output'],
  [/head\.layernorm/, 'head.norm2'],
  [/(post_)?layernorm|final_layer_norm/, 'norm'],
  [/layer_(norm\d)/, '$1'],
  [/layer_(scale\d)\.lambda1/, '$1'],
];

/** Renames a tensor. The pooling head's joint projection becomes three. */
function convertTensor({ name: originalName, shape, values }: NamedTensor): NamedTensor[] {
  const name = RENAMINGS.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), originalName);
  if (!name.includes('attention.in_proj_')) return [{ name, shape, values }];
  const length = values.length / 3;
  return ['query', 'key', 'value'].map((projection, index) => ({
    name: name.replace('attention.in_proj_', `${projection}.`),
    shape: shape.with(0, shape[0] / 3),
    values: values.slice(index * length, (index + 1) * length),
  }));
}

function describeTensor({ name, shape, values }: NamedTensor): TensorInfo {
  if (shape.length === 1) return { kind: 'vector', rows: 1, cols: values.length };
  const kind = name === 'image.patches.weight' ? 'float-linear' : 'linear';
  if (name.endsWith('.weight')) return { kind, rows: shape[0], cols: values.length / shape[0] };
  const cols = shape[shape.length - 1];
  return { kind: name === 'text.tokens' ? 'tokens' : 'table', rows: values.length / cols, cols };
}

export function packLinear(
  heap: KernelHeap,
  values: Float32Array,
  rows: number,
  cols: number,
): Uint8Array<ArrayBuffer> {
  return heap.withScope(() => {
    const depth = roundUp(cols, DEPTH_MULTIPLE);
    const byteCount = heap.kernels.getPackedBytes(rows, depth);
    const packed = heap.allocate(byteCount);
    heap.kernels.packWeights(heap.put(values), rows, cols, depth, heap.allocate(depth * 4), packed);
    return heap.viewBytes(packed, byteCount).slice();
  });
}

/** A float scale for each row, then the rows as signed bytes. */
function quantiseTokens(values: Float32Array, rows: number, cols: number): Uint8Array<ArrayBuffer> {
  const buffer = new ArrayBuffer(rows * 4 + values.length);
  const [scales, bytes] = [new Float32Array(buffer, 0, rows), new Int8Array(buffer, rows * 4)];
  for (let row = 0; row < rows; row++) {
    const [start, end] = [row * cols, (row + 1) * cols];
    let maxAbs = 0;
    for (let index = start; index < end; index++) maxAbs = Math.max(maxAbs, Math.abs(values[index]));
    scales[row] = maxAbs / 127;
    for (let index = start; index < end; index++) bytes[index] = Math.round(values[index] / scales[row]);
  }
  return new Uint8Array(buffer);
}

/**
 * Opens the model's files in turn, and reads each to its end. The caller verifies them, by throwing from the iterable,
 * and must discard the parts unless the generator completes. The manifest is the last part.
 */
export async function* prepareModel(
  id: PretrainedModelId,
  openFile: (file: ModelFile) => AsyncIterable<Uint8Array>,
  { includeFloats = false, includeTextFloats = false }: PrepareOptions = {},
): AsyncGenerator<ModelPart> {
  const heap = await createKernelHeap();
  const tensors: Record<string, TensorInfo> = {};
  const floatTowers: Tower[] = [];
  if (includeFloats) floatTowers.push('image');
  if (includeTextFloats) floatTowers.push('text');

  for (const file of PRETRAINED_MODELS[id].files) {
    if (!file.name.endsWith('.safetensors')) {
      const chunks: Uint8Array<ArrayBuffer>[] = [];
      for await (const chunk of openFile(file)) chunks.push(new Uint8Array(chunk));
      yield { name: file.name, bytes: new Uint8Array(await new Blob(chunks).arrayBuffer()) };
      continue;
    }
    for await (const original of readTensors(openFile(file), file)) {
      for (const tensor of convertTensor(original)) {
        const { name, values } = tensor;
        const { kind, rows, cols } = (tensors[name] = describeTensor(tensor));
        const isQuantised = kind === 'linear' || kind === 'tokens';
        if (isQuantised) {
          const bytes = kind === 'linear' ? packLinear(heap, values, rows, cols) : quantiseTokens(values, rows, cols);
          yield { name: getQuantisedPartName(name), bytes };
        }
        if (!isQuantised || floatTowers.some((tower) => name.startsWith(tower))) {
          yield { name: getFloatPartName(name), bytes: new Uint8Array(values.buffer) };
        }
      }
    }
  }
  yield {
    name: MANIFEST_PART,
    bytes: new TextEncoder().encode(JSON.stringify({ tensors, floatTowers } satisfies Manifest)),
  };
}
