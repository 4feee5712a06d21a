// The contents of a run's report and of its ranked web pages. The app renders them as HTML.
import { chunk, delay } from 'es-toolkit';
import type { Dataset } from '../../dataset/dataset.ts';
import { getExtension, getFileName } from '../../dataset/paths.ts';
import type { ZipEntry } from '../../formats/zip.ts';
import { range } from '../../math/arrays.ts';
import { isCourseRecipe } from '../../pipeline/presets.ts';
import { isJobRun, type Run, type ScoredRun, type TaskOptions } from '../../pipeline/run.ts';
import type { Project, ReportText } from '../../storage/project.ts';
import { getAnnotations } from '../annotating.ts';
import type { ExportedFile } from '../exports.ts';
import { getGroundTruth } from '../importing.ts';
import { findPredictions } from '../metrics/categories.ts';
import { evaluateRanking, type Ranking, type RelevanceSources } from '../metrics/rankings.ts';
import type { WorkspaceCore } from '../store.ts';

export { getProvenance } from '../../formats/provenance.ts';

/** The number of outputs that get curves, tuning grids and images of their own in a report. */
export const MAX_DETAILED_OUTPUTS = 20;
const IMAGES_PER_ROW = 8;
const REPORT_IMAGE_SIDE = 120;
const PACKED_IMAGE_SIDE = 400;
const PACKED_DIRECTORY = 'images';
const PREVIEW_BATCH_SIZE = 16;
const EMPTY_REPORT_TEXT: ReportText = { author: '', observations: '' };

const getReportKey = ({ dataset, model }: Run) => `${dataset.id} ${model.recipe.id}`;

export function getReportText({ reportTexts }: Pick<Project, 'reportTexts'>, run: Run): ReportText {
  return reportTexts.get(getReportKey(run)) ?? EMPTY_REPORT_TEXT;
}

export function editReportText({ getProject, updateProject }: WorkspaceCore, run: Run, changes: Partial<ReportText>) {
  const text = { ...getReportText(getProject(), run), ...changes };
  updateProject({ reportTexts: new Map(getProject().reportTexts).set(getReportKey(run), text) });
}

function getRelevanceSources({ getProject }: WorkspaceCore, dataset: Dataset): RelevanceSources {
  return { annotations: getAnnotations(getProject(), dataset), groundTruth: getGroundTruth(getProject(), dataset) };
}

/** Yields each image in a format that any browser shows, or `undefined` if it can no longer be read. */
async function* createPreviews({ platform }: WorkspaceCore, { files }: Dataset, paths: string[], maxSide: number) {
  for (const batch of chunk(paths, PREVIEW_BATCH_SIZE)) {
    const contents = await files.read(batch);
    const previews = await Promise.all(
      contents.map(async (bytes) => ('reason' in bytes ? undefined : platform.createPreview(bytes, maxSide))),
    );
    yield* batch.map((path, index) => [path, previews[index]] as const);
  }
}

function findTrainingRun({ runs }: Pick<Project, 'runs'>, run: Run): ScoredRun | undefined {
  // A model can be applied from results that were applied themselves. Its source is always the earlier run.
  const source = runs.find(({ id, number }) => id === run.sourceRunId && number < run.number) as ScoredRun | undefined;
  return source?.applied ? findTrainingRun({ runs }, source) : source;
}

export type ReportData = Awaited<ReturnType<typeof collectReportData>>;

/** The slow part of a report, which the user's own text does not change. */
export async function collectReportData(core: WorkspaceCore, run: ScoredRun) {
  const sources = getRelevanceSources(core, run.dataset);
  const isCategoryRun = isJobRun(run, 'categories');
  const rankings: Ranking[] = [];
  for (const output of range(run.model.outputs.length).slice(0, isCategoryRun ? MAX_DETAILED_OUTPUTS : undefined)) {
    // Each ranking sorts the whole run, so yield to the event loop in between.
    await delay(0);
    rankings.push(evaluateRanking(run, output, sources));
  }
  const exampleCount = (isCategoryRun ? 1 : 2) * IMAGES_PER_ROW;
  const mistakes = isCategoryRun ? findPredictions(run, { subset: 'wrong' }).slice(0, 2 * IMAGES_PER_ROW) : [];
  const examples = rankings.slice(0, MAX_DETAILED_OUTPUTS).flatMap(({ order }) => order.slice(0, exampleCount));
  const paths = new Set([...examples, ...mistakes].map((row) => run.records[row].images[0]));
  const previews = new Map<string, Blob>();
  for await (const [path, preview] of createPreviews(core, run.dataset, [...paths], REPORT_IMAGE_SIDE))
    if (preview) previews.set(path, preview);
  /** The run that trained the model. Absent if the model came from a file. */
  const trainingRun = run.applied ? findTrainingRun(core.getProject(), run) : run;
  return { run, trainingRun, sources, rankings, exampleCount, mistakes, previews };
}

/** The attribute assignments are graded beside a directory named `bags`. */
export function getDefaultImageDirectory({ dataset, model, applied }: ScoredRun): string {
  return model.recipe.job === 'attributes' && isCourseRecipe(model.recipe) && !applied ? 'bags' : dataset.name;
}

export interface RankedPage {
  readonly run: ScoredRun;
  readonly ranking: Ranking;
  /** The rows on the page, best first. */
  readonly rows: readonly number[];
  /** By output. */
  readonly pageUrls: readonly string[];
  readonly getImageUrl: (path: string) => string | undefined;
}

interface RankedPagesRequest {
  readonly imageCount: number;
  /** The images' directory, relative to the pages. If absent, the images are packed into the ZIP. */
  readonly imageDirectory?: string;
  readonly renderPage: (page: RankedPage) => string;
}

/** Always relative, whatever the segments contain. */
const toRelativeUrl = (...segments: string[]) => segments.filter(Boolean).map(encodeURIComponent).join('/');

/** A ZIP with a web page for each output. */
export async function exportRankedPages(
  core: WorkspaceCore,
  run: ScoredRun,
  { imageCount, imageDirectory, renderPage }: RankedPagesRequest,
  { signal, onProgress }: TaskOptions = {},
): Promise<ExportedFile> {
  const sources = getRelevanceSources(core, run.dataset);
  const { createNameAllocator, writeZip } = await import('../../formats/zip.ts');
  const [allocatePageName, allocateImageName] = [createNameAllocator(), createNameAllocator()];
  const pageNames = run.model.outputs.map((name) => allocatePageName(`${name}.html`));
  const pageUrls = pageNames.map((name) => toRelativeUrl(name));
  const packedUrls = new Map<string, string>();
  const getImageUrl = (path: string) =>
    imageDirectory === undefined
      ? packedUrls.get(path)
      : toRelativeUrl(...imageDirectory.trim().split(/[\\/]/), ...path.split('/'));

  async function* createEntries(): AsyncGenerator<ZipEntry> {
    for (const [output, pageName] of pageNames.entries()) {
      signal?.throwIfAborted();
      onProgress?.({ stage: 'Writing the pages', done: output, total: pageNames.length });
      const ranking = evaluateRanking(run, output, sources);
      const rows = ranking.order.slice(0, imageCount);
      const paths = new Set(rows.map((row) => run.records[row].images[0]));
      const unpacked = [...paths].filter((path) => getImageUrl(path) === undefined);
      for await (const [path, preview] of createPreviews(core, run.dataset, unpacked, PACKED_IMAGE_SIDE)) {
        signal?.throwIfAborted();
        if (!preview)
          throw new Error(`${path} can no longer be read, so it cannot be packed in. Choose its folder again.`);
        const extension = preview.type.replace('image/', '').replace('jpeg', 'jpg');
        const name = allocateImageName(getFileName(getExtension(path) === extension ? path : `${path}.${extension}`));
        packedUrls.set(path, toRelativeUrl(PACKED_DIRECTORY, name));
        yield { path: `${PACKED_DIRECTORY}/${name}`, content: preview };
      }
      yield { path: pageName, content: renderPage({ run, ranking, rows, pageUrls, getImageUrl }) };
    }
  }
  return { name: 'ranked-pages.zip', blob: await writeZip(createEntries()) };
}
