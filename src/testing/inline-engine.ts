// The engine with its pool on the calling thread, and the requests that tests send to it.
import { type Annotations, NO_ANNOTATIONS } from '../dataset/annotations.ts';
import { createContentHasher } from '../dataset/content-hash.ts';
import type { Column, DataRecord } from '../dataset/record.ts';
import { type CacheStore, createTemporaryCache } from '../pipeline/cache.ts';
import type { EngineOptions, EngineRequest, PipelineContext, Pool } from '../pipeline/context.ts';
import { createEncoders, readMissingModel } from '../pipeline/encoders.ts';
import { type ExtractorRegistry, EXTRACTORS } from '../pipeline/extractors/registry.ts';
import type { JobOutcome, JobRequest } from '../pipeline/run-jobs.ts';
import { getRunRecords } from '../pipeline/run.ts';
import { createStageClock } from '../pipeline/stage-clock.ts';
import type { ModelReader } from '../pretrained/encoder.ts';
import { createEngine, type Engine } from '../services/engine.ts';
import { createPoolService } from '../services/pool.ts';
import type { RgbaImage } from '../vision/image.ts';
import { decodeInNode } from './decode.ts';

export interface InlineEngineOptions {
  readonly poolSize?: number;
  readonly cacheStore?: CacheStore;
  readonly registry?: ExtractorRegistry;
  readonly readModel?: ModelReader;
  readonly decode?: (bytes: Uint8Array) => RgbaImage;
}

/** Images keep their size, whatever `maxSide` is. */
function createInlinePool({ poolSize = 1, registry, readModel, decode = decodeInNode }: InlineEngineOptions): Pool {
  const decodeImage = (bytes: ArrayBuffer) => Promise.resolve(new Uint8Array(bytes)).then(decode);
  return { ...createPoolService(decodeImage, registry, readModel), size: poolSize };
}

export function createInlineEngine(options: InlineEngineOptions = {}): Engine {
  return createEngine({ ...options, pool: createInlinePool(options) });
}

/** A record's `id` is also the path of its image, unless it has `images`. The records are sorted by id. */
export function createTestRequest(
  partialRecords: readonly (Partial<DataRecord> & { id: string })[],
  { id = 'test', columns = [] as readonly Column[] } = {},
): EngineRequest {
  const records = partialRecords
    .map((record) => ({ images: [record.id], cells: [], ...record }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const allColumns = [...columns, { name: 'label', role: 'target' } as const];
  return {
    projectId: id,
    dataset: { id, revision: crypto.randomUUID(), columns: allColumns, labelColumn: 'label', records },
  };
}

export function createTestOptions(readFile: (path: string) => Uint8Array): EngineOptions {
  return { readImages: (paths) => Promise.resolve(paths.map((path) => new Uint8Array(readFile(path)).buffer)) };
}

/** Runs one job, and rejects if it fails. */
export async function runRecipe(
  engine: Engine,
  request: EngineRequest,
  options: EngineOptions,
  job: Omit<JobRequest, 'annotations'> & { annotations?: Annotations },
) {
  const outcomes: JobOutcome[] = [];
  const jobs = [{ ...job, annotations: job.annotations ?? NO_ANNOTATIONS }];
  await engine.run({ ...request, jobs }, { ...options, onOutcome: (_, outcome) => void outcomes.push(outcome) });
  const [run] = outcomes;
  if ('error' in run) throw new Error(run.error);
  return { ...run, records: getRunRecords(request.dataset, run) };
}

export async function createTestContext(options: EngineOptions): Promise<PipelineContext> {
  return {
    ...options,
    dataset: createTestRequest([]).dataset,
    registry: EXTRACTORS,
    pool: createInlinePool({}),
    encoders: createEncoders(readMissingModel),
    cache: createTemporaryCache(await createContentHasher()),
    clock: createStageClock(options),
    transientErrors: new Map(),
    retainedInputs: new Map(),
  };
}
