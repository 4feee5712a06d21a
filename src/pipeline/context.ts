// What the stages of one engine call share, and the pool that they call.
import type { Dataset } from '../dataset/dataset.ts';
import type { ImageSource } from '../dataset/record.ts';
import type { PackedColumns, Points } from '../learn/clustering/nearest-word.ts';
import type { ResidualRequest, Residuals } from '../learn/novelty-residuals.ts';
import type { PackedByteRows } from '../math/byte-products.ts';
import type { Row } from '../math/vectors.ts';
import type { RgbaImage } from '../vision/image.ts';
import type { PipelineCache } from './cache.ts';
import type { Encoders } from './encoders.ts';
import type { ExtractorInput } from './extractors/extractor.ts';
import type { ExtractorRegistry, LocalFeatureSettings } from './extractors/registry.ts';
import type { FittedExtractor, TaskOptions } from './run.ts';
import type { StageClock } from './stage-clock.ts';

export type EngineDataset = Pick<Dataset, 'id' | 'revision' | 'columns' | 'labelColumn' | 'records' | 'embeddings'>;

export interface EngineRequest {
  /** The cache's namespace. */
  readonly projectId: string;
  readonly dataset: EngineDataset;
}

export interface EngineOptions extends TaskOptions {
  readonly readImages: ImageSource['read'];
}

export interface PipelineContext extends Pick<EngineOptions, 'readImages' | 'signal'> {
  readonly dataset: EngineDataset;
  readonly registry: ExtractorRegistry;
  readonly pool: Pool;
  readonly encoders: Encoders;
  readonly cache: PipelineCache;
  readonly clock: StageClock;
  /** By path or content hash: failures that the bytes did not cause. They hold for this call, and are never cached. */
  readonly transientErrors: Map<string, string>;
  /** By content hash: pixels or descriptors from one pass, which spare the next one a decode. */
  readonly retainedInputs: Map<string, ExtractorInput>;
}

/** Calls `task` with a new context. Without a `projectId`, nothing is cached. */
export type WithContext = <Result>(
  request: Partial<EngineRequest>,
  options: EngineOptions,
  task: (context: PipelineContext) => Promise<Result>,
) => Promise<Result>;

export interface ExtractRequest {
  readonly maxSide: number;
  /** The request goes to one of this many workers, always the same ones. */
  readonly maxWorkerCount?: number;
  /** By extractor hash. */
  readonly extractors: Readonly<Record<string, FittedExtractor<{ kind: string }>>>;
  /** The features whose descriptors are returned for every input. */
  readonly describedFeatures: readonly LocalFeatureSettings[];
  readonly inputs: readonly ExtractInput[];
}

export interface ExtractInput extends ExtractorInput {
  /** The image file, unless `image` or `descriptors` suffice. */
  readonly bytes?: ArrayBuffer;
  readonly extractorHashes: readonly string[];
  readonly returnsImage: boolean;
}

export interface ExtractOutput extends ExtractorInput {
  /** By extractor hash. */
  readonly rows: Record<string, Row>;
  /** Why decoding failed. */
  readonly error?: { readonly reason: string; readonly isTransient: boolean };
}

/** Runs in each pool worker. The buffers in a request's `inputs` are transferred. */
export interface PoolService {
  extract(request: ExtractRequest, options?: TaskOptions): Promise<ExtractOutput[]>;
  findNearestWords(request: { inputs: Points; words: PackedColumns }, options?: TaskOptions): Promise<Int32Array>;
  sumByteProducts(request: { inputs: PackedByteRows }, options?: TaskOptions): Promise<Int32Array>;
  computeResiduals(request: ResidualRequest & { maxWorkerCount?: number }, options?: TaskOptions): Promise<Residuals>;
  decodeImage(request: { inputs: { bytes: ArrayBuffer }; maxSide: number }, options?: TaskOptions): Promise<RgbaImage>;
}

export type Pool = PoolService & { readonly size: number };
