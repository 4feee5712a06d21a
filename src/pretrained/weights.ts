// The layout of a prepared model: a manifest, and a part for each tensor, as floats, quantised or both.
import type { Matrix } from '../math/matrix.ts';
import type { PretrainedModelId } from './catalogue.ts';
import type { ModelReader } from './encoder.ts';

export type Tower = 'image' | 'text';

export interface TensorInfo {
  readonly rows: number;
  readonly cols: number;
  /** The `linear` layers and the `tokens` are quantised. The encoder itself reads the `tokens` and each `table`. */
  readonly kind: 'linear' | 'float-linear' | 'vector' | 'table' | 'tokens';
}

export interface Manifest {
  /** By name, which starts with the tower. */
  readonly tensors: Readonly<Record<string, TensorInfo>>;
  /** The towers whose quantised tensors are stored as floats too. */
  readonly floatTowers: readonly Tower[];
}

/** One tower's tensors, named without the tower. */
export interface Weights {
  readonly tensors: ReadonlyMap<string, TensorInfo>;
  readonly hasFloats: boolean;
  readFloats(name: string): Promise<Matrix>;
  readQuantised(name: string): Promise<Uint8Array>;
}

export const MANIFEST_PART = 'manifest.json';
export const TOKENIZER_PART = 'tokenizer.json';
export const getFloatPartName = (tensorName: string) => `${tensorName}.f32`;
export const getQuantisedPartName = (tensorName: string) => `${tensorName}.i8`;

export async function readJsonPart<T>(readModel: ModelReader, id: PretrainedModelId, partName: string): Promise<T> {
  return JSON.parse(new TextDecoder().decode(await readModel(id, partName))) as T;
}

/** Copies only if `bytes` are unaligned. */
export function toFloats(bytes: Uint8Array): Float32Array {
  const { buffer, byteOffset, length } = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return new Float32Array(buffer, byteOffset, length / 4);
}

export async function openWeights(readModel: ModelReader, id: PretrainedModelId, tower: Tower): Promise<Weights> {
  const manifest = await readJsonPart<Manifest>(readModel, id, MANIFEST_PART);
  const prefix = `${tower}.`;
  const entries = Object.entries(manifest.tensors).filter(([name]) => name.startsWith(prefix));
  if (entries.length === 0) throw new Error(`The pretrained model ${id} has no ${tower} encoder.`);
  return {
    tensors: new Map(entries.map(([name, info]) => [name.slice(prefix.length), info])),
    hasFloats: manifest.floatTowers.includes(tower),
    async readFloats(name) {
      const { rows, cols } = manifest.tensors[prefix + name];
      return { rows, cols, data: toFloats(await readModel(id, getFloatPartName(prefix + name))) };
    },
    readQuantised: (name) => readModel(id, getQuantisedPartName(prefix + name)),
  };
}
