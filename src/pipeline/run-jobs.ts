// Runs recipes. Jobs with the same `maxSide` share at most two passes over the images.
import type { Annotations } from '../dataset/annotations.ts';
import type { PipelineContext } from './context.ts';
import { type FeatureSettings, getExtractor } from './extractors/registry.ts';
import { describePretrainedModels } from './features/embedding-pass.ts';
import {
  addEmbeddings,
  assembleFeatures,
  findReadableRecords,
  groupRecords,
  listImagePaths,
  openFeaturePass,
  validateReadableRecords,
} from './features/extract-features.ts';
import { fitExtractors } from './features/fit-extractors.ts';
import { fitVectorBudget } from './features/vector-budget.ts';
import { fillJob } from './fill/job.ts';
import { attributesJob } from './jobs/attributes.ts';
import { categoriesJob } from './jobs/categories.ts';
import { computeDataHash, type Job } from './jobs/job.ts';
import { similarJob } from './jobs/similar.ts';
import { parseRecipe, type Recipe } from './recipe.ts';
import type { FittedExtractor, JobKind, RunData } from './run.ts';

export const JOBS: Readonly<Record<JobKind, Job<Recipe>>> = {
  categories: categoriesJob,
  attributes: attributesJob,
  similar: similarJob,
  fill: fillJob,
};

export interface JobRequest {
  readonly recipe: Recipe;
  readonly annotations: Annotations;
  /** An earlier run's, which replace the recipe's image features. Text is fitted again, as it follows the labels. */
  readonly extractors?: readonly FittedExtractor[];
  /** For `fill`: the only columns to train. `mergeFillRun` puts the outcome into the run that gave `extractors`. */
  readonly columns?: readonly string[];
}

export type JobOutcome = RunData | { readonly error: string };
export type OnOutcome = (jobIndex: number, outcome: JobOutcome) => void | Promise<void>;

type PlannedJob = Awaited<ReturnType<typeof planJob>>;

async function planJob(context: PipelineContext, request: JobRequest, jobIndex: number) {
  const recipe = parseRecipe(request.recipe, context.registry);
  const plan = await JOBS[recipe.job].plan(context, recipe, request.annotations, request.columns);
  const takesText = (settings: FeatureSettings) => getExtractor(context.registry, settings).input === 'text';
  const reusedExtractors = request.extractors?.filter(({ settings }) => !takesText(settings)) ?? [];
  const requestedFeatures = request.extractors ? recipe.features.filter(takesText) : recipe.features;
  const features = fitVectorBudget(requestedFeatures, listImagePaths(context.dataset.records).length);
  const notices =
    features === requestedFeatures ? [] : ['The Fisher vectors were shortened so that this many images fit in memory.'];
  return { jobIndex, recipe, annotations: request.annotations, plan, reusedExtractors, features, notices };
}

/** Extracts the images of all records, and groups the records that are readable. */
async function extractDataset(
  context: PipelineContext,
  extractors: readonly FittedExtractor[],
  maxSide: number,
  { stage, retainsInputs = false, embeds = false }: { stage: string; retainsInputs?: boolean; embeds?: boolean },
) {
  const { records } = context.dataset;
  const [featurePass, paths] = [await openFeaturePass(context, extractors, maxSide), listImagePaths(records)];
  await featurePass.extract(paths, stage, { retainsInputs });
  const pass = await addEmbeddings(context, featurePass, embeds ? extractors : [], paths);
  const readable = findReadableRecords(pass, records);
  validateReadableRecords(readable);
  return { pass, ...readable, ...(await groupRecords(context, readable, maxSide)) };
}

/**
 * The first pass: the fingerprints, which the split needs, and every extractor that does not need the split.
 * That includes the vocabularies, if each job knows already which records they may learn from.
 */
async function findDatasetGroups(
  context: PipelineContext,
  jobs: readonly PlannedJob[],
  readyExtractors: readonly FittedExtractor[],
) {
  const { maxSide } = jobs[0].recipe;
  const requests = jobs.flatMap(({ plan, features, recipe: { seed } }) =>
    features
      .filter((settings) => 'encoding' in settings)
      .map((settings) => {
        const imageRecords = plan.needsGroups ? plan.expectedImageRecords : plan.split().imageRecords;
        return imageRecords && { settings, seed, imageRecords, textRecords: [] };
      }),
  );
  if (!requests.every((request) => request !== undefined))
    return extractDataset(context, readyExtractors, maxSide, { stage: 'Looking for duplicates', retainsInputs: true });
  const fitResults = await fitExtractors(context, requests, readyExtractors, maxSide);
  const extractors = [...readyExtractors, ...fitResults.flatMap(({ extractor }) => extractor ?? [])];
  return extractDataset(context, extractors, maxSide, { stage: 'Describing images' });
}

/** Does the work that `jobs` share. Returns, for each job, the function that completes it. */
async function prepareJobs(context: PipelineContext, jobs: readonly PlannedJob[]) {
  const { maxSide } = jobs[0].recipe;
  const allFeatures = jobs.flatMap(({ features }) => features);
  const readyExtractors = [
    ...jobs.flatMap(({ reusedExtractors }) => reusedExtractors),
    ...allFeatures.flatMap((settings) =>
      'fit' in getExtractor(context.registry, settings) ? [] : { settings, state: undefined },
    ),
  ];

  const grouped = jobs.some(({ plan }) => plan.needsGroups)
    ? await findDatasetGroups(context, jobs, readyExtractors)
    : undefined;
  const splits = jobs.map(({ plan }) => plan.split(plan.needsGroups ? grouped : undefined));

  const fitRequests = jobs.map(({ features, recipe: { seed } }, index) =>
    features.map((settings) => ({ ...splits[index], settings, seed })),
  );
  const allFitResults = await fitExtractors(context, fitRequests.flat(), readyExtractors, maxSide);
  const fittedExtractors = allFitResults.flatMap(({ extractor }) => extractor ?? []);

  // The second pass: every row that is still missing. Then a pass for each pretrained model.
  const extracted = await extractDataset(context, [...readyExtractors, ...fittedExtractors], maxSide, {
    stage: 'Describing images',
    embeds: true,
  });
  const sharedTimings = context.clock.finish();

  return jobs.map((job, index) => {
    const fitResults = allFitResults.splice(0, job.features.length);
    const extractors = [...job.reusedExtractors, ...fitResults.flatMap(({ extractor }) => extractor ?? [])];
    return async (): Promise<RunData> => {
      if (extractors.length === 0) {
        throw new Error(
          'The chosen features found nothing to learn from: the pictures are too small or too plain, or there is no text. Add another feature in the settings.',
        );
      }
      context.clock.begin('Assembling vectors');
      const features = await assembleFeatures(context, extracted.pass, extractors, extracted);
      const output = await splits[index].train({ ...extracted, extractors, features });
      return {
        ...output,
        model: { ...output.model, recipe: job.recipe, extractors },
        ...describePretrainedModels(context, { extractors }),
        applied: false,
        annotations: job.annotations,
        recordIndices: Int32Array.from(extracted.recordIndices),
        skipped: extracted.skipped,
        duplicates: extracted.duplicates,
        groups: extracted.groups,
        dataHash: computeDataHash(context, extracted, job.annotations),
        notices: [...job.notices, ...fitResults.flatMap(({ notice }) => notice ?? []), ...output.notices],
        timings: [...sharedTimings, ...context.clock.finish()],
      };
    };
  });
}

/** Reports one outcome per job. It rejects only if the signal aborts or `onOutcome` rejects. */
export async function runJobs(context: PipelineContext, requests: readonly JobRequest[], onOutcome: OnOutcome) {
  function toErrorOutcome(error: unknown) {
    context.signal?.throwIfAborted();
    // Discards the failed job's timings.
    context.clock.finish();
    return { error: error instanceof Error ? error.message : String(error) };
  }

  async function runTogether(jobs: readonly PlannedJob[]): Promise<void> {
    const prepared = await prepareJobs(context, jobs).catch(toErrorOutcome);
    context.retainedInputs.clear();
    for (const [index, job] of jobs.entries()) {
      if (!('error' in prepared)) await onOutcome(job.jobIndex, await prepared[index]().catch(toErrorOutcome));
      else if (jobs.length === 1) await onOutcome(job.jobIndex, prepared);
      // One job may have caused the error, so each continues alone from the cache.
      else await runTogether([job]);
    }
  }

  const plannedJobs: PlannedJob[] = [];
  for (const [jobIndex, request] of requests.entries()) {
    const planned = await planJob(context, request, jobIndex).catch(toErrorOutcome);
    if ('error' in planned) await onOutcome(jobIndex, planned);
    else plannedJobs.push(planned);
  }
  for (const jobs of Map.groupBy(plannedJobs, ({ recipe }) => recipe.maxSide).values()) await runTogether(jobs);
}
