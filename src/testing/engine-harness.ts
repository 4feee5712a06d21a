// A small dataset of stripes, and an engine on it that counts its reads and decodes.
import { type Annotations, NO_ANNOTATIONS } from '../dataset/annotations.ts';
import type { FileBytes, SkippedFile, Split } from '../dataset/record.ts';
import { range } from '../math/arrays.ts';
import { PRESETS } from '../pipeline/presets.ts';
import { ATTRIBUTES as ATTRIBUTES_PRESET } from '../pipeline/presets/general.ts';
import type { Recipe, RecipeFor } from '../pipeline/recipe.ts';
import type { JobOutcome, JobRequest } from '../pipeline/run-jobs.ts';
import type { Model } from '../pipeline/run.ts';
import { decodeInNode } from './decode.ts';
import { drawStripes, paintImage, toPng } from './images.ts';
import { createInlineEngine, createTestRequest, type InlineEngineOptions, runRecipe } from './inline-engine.ts';

type TestRecords = Parameters<typeof createTestRequest>[0];

export const ANGLES = { upright: 0, level: Math.PI / 2, slanted: Math.PI / 4 };

export const files = new Map([
  ['broken.png', Uint8Array.of(0x89, 1, 2)],
  ['dot.png', toPng(paintImage(1, 1, () => 0))],
  ['other.png', toPng(drawStripes(2, 999))],
]);
export const records = Object.entries(ANGLES).flatMap(([label, angle], classIndex) =>
  range(12).map((number) => {
    const id = `${label}/${number + 493}.png`;
    files.set(id, toPng(drawStripes(angle, classIndex * 100 + number)));
    return { id, label, text: number % 4 ? `fine ${label} stripes` : undefined };
  }),
);
export const presplitRecords = records.map((record, index) => {
  const split: Split = index % 3 ? 'train' : 'test';
  return { ...record, split };
});

export const getRecipe = (id: keyof typeof PRESETS, changes = {}): Recipe => ({ ...PRESETS[id].recipe, ...changes });
const { labels } = ATTRIBUTES_PRESET.recipe as RecipeFor<'attributes'>;
export const ATTRIBUTES = getRecipe('attributes', { labels: { ...labels, terms: ['upright', 'level'] } });

export function annotateLabels(entries: Iterable<[id: string, label: string]>): Annotations {
  return new Map([['label', { labels: new Map(entries), relevance: new Map(), audits: new Map() }]]);
}

interface HarnessOptions extends InlineEngineOptions {
  /** Injects a failure, or replaces the bytes. */
  readonly beforeDecode?: (bytes: Uint8Array) => Uint8Array | undefined;
  readonly beforeRead?: (path: string) => SkippedFile | undefined;
  readonly readFile?: (path: string) => Uint8Array;
}

interface RunOptions extends Partial<JobRequest> {
  readonly data?: TestRecords;
  readonly id?: string;
  readonly signal?: AbortSignal;
}

export function createHarness(options: HarnessOptions = {}) {
  const { beforeDecode, beforeRead, readFile = (path) => files.get(path)!, ...engineOptions } = options;
  const counts = { decodes: 0, reads: 0 };
  function decode(bytes: Uint8Array) {
    counts.decodes++;
    return decodeInNode(beforeDecode?.(bytes) ?? bytes);
  }
  function readImages(paths: readonly string[]): Promise<FileBytes[]> {
    counts.reads += paths.length;
    return Promise.resolve().then(() =>
      paths.map((path) => beforeRead?.(path) ?? new Uint8Array(readFile(path)).buffer),
    );
  }
  const engine = createInlineEngine({ decode, ...engineOptions });
  return {
    engine,
    /** Returns the counts since the previous call. */
    takeCounts() {
      const taken = { ...counts };
      Object.assign(counts, { decodes: 0, reads: 0 });
      return taken;
    },
    run: (recipe: Recipe, { data = records, id = 'test', signal, ...job }: RunOptions = {}) =>
      runRecipe(engine, createTestRequest(data, { id }), { readImages, signal }, { recipe, ...job }),
    async runAll(recipes: readonly Recipe[], data: TestRecords = records) {
      const outcomes: JobOutcome[] = [];
      const jobs = recipes.map((recipe) => ({ recipe, annotations: NO_ANNOTATIONS }));
      const onOutcome = (jobIndex: number, outcome: JobOutcome) => void (outcomes[jobIndex] = outcome);
      await engine.run({ ...createTestRequest(data), jobs }, { readImages, onOutcome });
      return outcomes;
    },
    apply: (models: Model[], data: TestRecords, annotations = NO_ANNOTATIONS) =>
      engine.apply({ ...createTestRequest(data), models: structuredClone(models), annotations }, { readImages }),
  };
}

export const runOnNewEngine = (recipe: Recipe, options?: RunOptions) => createHarness().run(recipe, options);
