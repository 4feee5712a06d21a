// "Export data set": the project's records with their corrections, exclusions and split.
import { type Annotations, getColumnAnnotations, getExclusions } from '../dataset/annotations.ts';
import type { Dataset } from '../dataset/dataset.ts';
import { normaliseLabel } from '../dataset/labels.ts';
import { alignRecords, type DataRecord } from '../dataset/record.ts';
import { applyLabelEdits, hasGivenSplit } from '../dataset/split.ts';
import { isManifest, MANIFEST_COLUMNS } from '../dataset/tables/manifest.ts';
import { getTableName } from '../dataset/tables/table.ts';
import type { ArchiveContents, ArchivedRecord } from '../formats/dataset-archive.ts';
import { createCellReader } from '../pipeline/fill/columns.ts';
import type { Run, TaskOptions } from '../pipeline/run.ts';
import { getAnnotations } from './annotating.ts';
import type { ExportedFile } from './exports.ts';
import { getSelectedRuns } from './history.ts';
import { getRecipeForJob } from './recipes.ts';
import type { OpenProject, WorkspaceContext } from './store.ts';

/** Returns a function that names what gave a record its label at import. */
function createLabelSourceLookup({ table, tables, choices }: Dataset): (record: DataRecord) => string {
  const hasLabelColumn = table?.columns.image && (table.columns.label ?? table.columns.oneHot);
  const tableNames = new Map(
    [...(hasLabelColumn ? table.rowRecordIds : [])]
      .toReversed()
      .flatMap(([tableIndex, recordIds]) => recordIds.map((id) => [id, getTableName(tables[tableIndex])] as const)),
  );
  return ({ id, images, label = '' }) => {
    const directories = (images.at(0) ?? '').split('/').slice(0, -1);
    const isDirectoryName = directories.map(normaliseLabel).includes(normaliseLabel(label));
    const tableName = isDirectoryName && choices?.keepsDirectoryLabels ? undefined : tableNames.get(id);
    return tableName ?? (isDirectoryName ? 'directory name' : 'file name');
  };
}

/** The run whose split is exported where the data has none: the selected categories run, or else the latest. */
function findSplitRun(project: OpenProject): Run | undefined {
  return [...project.runs, ...getSelectedRuns(project)].findLast(
    ({ dataset, applied, result }) => dataset.id === project.dataset.id && !applied && result.job === 'categories',
  );
}

function listArchivedRecords(project: OpenProject, annotations: Annotations, runs: readonly Run[]): ArchivedRecord[] {
  const { dataset } = project;
  const { labels } = getColumnAnnotations(annotations, dataset.labelColumn);
  const exclusions = getExclusions(annotations);
  const isSplitGiven = hasGivenSplit(dataset.records);
  const splitRun = isSplitGiven ? undefined : findSplitRun(project);
  const rows = splitRun ? alignRecords(dataset.records, splitRun.records) : [];
  const readLabelCell = createCellReader(dataset, dataset.labelColumn);
  const getLabelSource = createLabelSourceLookup(dataset);
  // A file that cannot be decoded would stop the user's training loop.
  const errors = new Map(
    runs.findLast(({ model }) => !model.predictionsFile)?.skipped.map(({ path, reason }) => [path, reason]),
  );

  return applyLabelEdits(dataset.records, labels).map((record, recordIndex) => {
    const { id, images, key, text, label } = record;
    const original = dataset.records[recordIndex];
    const originalLabel = original.label ?? readLabelCell(original);
    const readableImages = images.filter((path) => !errors.has(path));
    const isUnreadable = readableImages.length === 0 && images.length > 0;
    const runSplit = splitRun?.records[rows[recordIndex]]?.split ?? (labels.has(id) ? record.split : undefined);
    return {
      ...{ id, key, text, label, originalLabel },
      images: isUnreadable ? images : readableImages,
      split: isSplitGiven ? record.split : splitRun && runSplit,
      labelCell: labels.get(id) ?? originalLabel,
      labelSource: labels.has(id) ? 'reviewed' : originalLabel && getLabelSource(original),
      exclusionReason: exclusions.get(id) ?? (isUnreadable ? errors.get(images[0]) : undefined),
    };
  });
}

/** The user's other columns, and those added in Fill in, with their checked cells. No prediction is written. */
function listOtherColumns(project: OpenProject, annotations: Annotations): ArchiveContents['otherColumns'] {
  const { columns, records, labelColumn, table, tables } = project.dataset;
  const replacedNames = [
    ...[labelColumn, table?.columns.key, table?.columns.parent, ...(table?.columns.oneHot ?? [])],
    ...(table && isManifest(tables[table.table]) ? MANIFEST_COLUMNS : []),
  ];
  const names = new Set([
    ...columns.flatMap(({ name, role }) => (role === 'target' || role === 'ignored' ? name : [])),
    ...getRecipeForJob(project, 'fill').newColumns.map(({ name }) => name),
  ]);
  return [...names]
    .filter((name) => !replacedNames.includes(name))
    .map((name) => {
      const columnIndex = columns.findIndex((column) => column.name === name);
      const { labels } = getColumnAnnotations(annotations, name);
      return { name, getCell: (index) => labels.get(records[index].id) ?? records[index].cells[columnIndex] ?? '' };
    });
}

/** Every run counts, because one that started after an exclusion has not seen the excluded duplicate. */
function listDuplicates({ records }: Dataset, runs: readonly Run[]): number[][] {
  return runs.flatMap((run) => {
    const recordIndices = run.duplicates.length > 0 ? alignRecords(run.records, records) : [];
    return run.duplicates.map((rows) => rows.map((row) => recordIndices[row]).filter((index) => index >= 0));
  });
}

export async function exportDataset(context: WorkspaceContext, options: TaskOptions = {}): Promise<ExportedFile> {
  const { zipDataset } = await import('../formats/dataset-archive.ts');
  await context.persistence.requireImages(context.getProject().dataset, options);
  const project = context.getProject();
  const { dataset, neighbourRun } = project;
  const annotations = getAnnotations(project, dataset);
  const runs = [neighbourRun ?? [], project.runs].flat().filter((run) => run.dataset.id === dataset.id);
  const contents = {
    files: dataset.files,
    records: listArchivedRecords(project, annotations, runs),
    duplicates: listDuplicates(dataset, runs),
    otherColumns: listOtherColumns(project, annotations),
  };
  return { name: `${dataset.name}-cleaned.zip`, blob: await zipDataset(contents, options) };
}
