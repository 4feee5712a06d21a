// The interfaces of the pretrained encoders, and of the storage that they are loaded from.
import type { Matrix } from '../math/matrix.ts';
import type { RgbaImage } from '../vision/image.ts';
import type { PretrainedModelId } from './catalogue.ts';

/** Reads a part that `prepareModel` emitted. Rejects if the model or the part is not stored. */
export type ModelReader = (id: PretrainedModelId, partName: string) => Promise<Uint8Array>;

/** Backends give slightly different embeddings. `tfjs-float32` is the slow reference for the other two. */
export type Backend = 'wasm-int8' | 'webgpu' | 'tfjs-float32';

export interface ImageEmbedding {
  /** Has unit length. */
  readonly embedding: Float32Array;
  /** One unit row per patch, in row-major order: the embedding that results from pooling that patch alone. */
  readonly patches?: Matrix;
}

export interface ImageEncoder {
  readonly backend: Backend;
  /** Each image is stretched to a square of this many pixels a side. */
  readonly inputSize: number;
  /** The number of patches a side. */
  readonly gridSize: number;
  /** The number of images per call at which the backend is fastest. */
  readonly batchSize: number;
  /** Reads the pixels before it returns its promise. Calls may overlap. Rejects with `DEVICE_LOST_ERROR` on WebGPU. */
  embed(images: readonly RgbaImage[], options?: { readonly includePatches?: boolean }): Promise<ImageEmbedding[]>;
  dispose(): void;
}

export interface TextEncoder {
  readonly backend: Backend;
  /** The probability that a text describes an image is sigmoid(logitScale x cosine + logitBias). */
  readonly logitScale: number;
  readonly logitBias: number;
  /** Lower-cases `text`, and truncates or pads it to the model's context length. */
  tokenize(text: string): number[];
  /** Returns unit vectors in the space of the image embeddings. */
  embed(texts: readonly string[]): Promise<Float32Array[]>;
  dispose(): void;
}

/** The `name` of the error of an encoder whose GPU failed. Unlike a class, a name survives `postMessage`. */
export const DEVICE_LOST_ERROR = 'DeviceLostError';
