// From an inventory to records: directory and file names first, then a table over them.
import { isEqual, isUndefined, omitBy, pick, upperFirst } from 'es-toolkit';
import type { Inventory, RecordSet } from './dataset.ts';
import { getFileKind } from './file-kinds.ts';
import { readDirectoryLayout, type DirectoryLayout, type LabelSource } from './import/directory-layout.ts';
import { findCanonicalSpellings } from './labels.ts';
import { formatInteger, LimitError, LIMITS } from './limits.ts';
import { getDirectory, getExtension } from './paths.ts';
import type { DataRecord, SkippedFile } from './record.ts';
import { buildColumns } from './tables/columns.ts';
import { findClassList } from './tables/derived-labels.ts';
import { guessImageColumns } from './tables/guess-image-columns.ts';
import { applyManifests, isManifest } from './tables/manifest.ts';
import { mapTable } from './tables/map-table.ts';
import { getImageMatcher } from './tables/match-images.ts';
import { readTextTable } from './tables/read-table.ts';
import { guessSelection, isSampleSubmission } from './tables/select-tables.ts';
import { getTableName, type ImportChoices, type Table, type TableSelection } from './tables/table.ts';

/** The list of skipped files has the rest. */
const MAX_FILE_ERROR_NOTICES = 10;

interface Reading {
  readonly recordSet: Omit<RecordSet, 'layout'>;
  /** The table whose names replaced the labels' indexes. */
  readonly classList?: Table;
  readonly hasTableLabels?: boolean;
}

/** What `selection` leaves open is guessed. The result has `tables` if `selection.encoding` changed one of them. */
export function buildRecords(
  inventory: Inventory,
  selection: TableSelection = {},
): RecordSet & Partial<Pick<Inventory, 'tables'>> {
  const { encoding, ...otherSelection } = selection;
  if (encoding !== undefined) {
    const tables = inventory.tables.map((table, index) =>
      index === selection.table && table.format !== 'excel'
        ? { ...table, ...readTextTable(table.path, table.bytes, getImageMatcher(inventory.images), encoding) }
        : table,
    );
    // Columns whose names have changed with the encoding are guessed again.
    const hasSameNames = tables.every(({ columns }, index) => isEqual(columns, inventory.tables[index].columns));
    const columns = hasSameNames ? selection.columns : undefined;
    return { ...buildRecords({ ...inventory, tables }, { ...otherSelection, columns }), tables };
  }

  const choices = pick(selection, ['labelSource', 'keepsDirectoryLabels', 'resolutions']);
  const { directoryLayout, classList } = readNames(inventory, choices);
  const reading: Reading =
    inventory.tables.length > 0
      ? buildWithTable(inventory, directoryLayout, selection, choices)
      : { recordSet: buildWithoutTable(inventory, directoryLayout) };
  const { recordSet } = reading;
  const usedClassList = reading.hasTableLabels ? reading.classList : classList;
  const fileErrors = inventory.skipped
    .filter(({ path }) => /table|embeddings/i.test(getFileKind(path)))
    .slice(0, MAX_FILE_ERROR_NOTICES)
    .map(({ path, reason }) => `${path} was not read. ${reason}`);
  return {
    ...recordSet,
    choices,
    table: recordSet.table && {
      ...recordSet.table,
      unusedTables: listUnusedTables(inventory, recordSet, usedClassList),
    },
    records: canonicaliseLabels(recordSet.records),
    notices: [...fileErrors, ...recordSet.notices],
    layout: [describeLayout({ ...reading, classList: usedClassList }, inventory, directoryLayout.labelSource, choices)],
  };
}

function readNames({ images, originalPaths, tables }: Inventory, { labelSource }: ImportChoices) {
  const paths = images.map((path) => originalPaths.get(path) ?? path);
  let layout = readDirectoryLayout(paths, labelSource);
  // A directory that came with its own copy of the root's table is a later batch, and not a class.
  const rootHeaders = new Set(tables.filter(({ path }) => !getDirectory(path)).map(({ columns }) => columns.join()));
  const batchNames = tables
    .filter(({ columns }) => rootHeaders.has(columns.join()))
    .map(({ path }) => path.split('/')[0]);
  if (!labelSource && batchNames.some((name) => layout.labels.includes(name)))
    layout = readDirectoryLayout(paths, 'none');

  if (tables.some(isManifest) && !labelSource) return { directoryLayout: applyManifests(layout, tables, images) };
  const list = findClassList(
    tables,
    [...new Set(layout.labels)].filter((label) => label !== undefined),
  );
  if (!list) return { directoryLayout: layout };
  const labels = layout.labels.map((label) => label && list.getName(label));
  return { directoryLayout: { ...layout, labels }, classList: list.table };
}

function buildWithoutTable(
  { images, descriptions }: Inventory,
  { labels, splits }: DirectoryLayout,
): Reading['recordSet'] {
  // The records of a class share one array.
  const cellsByLabel = new Map([...new Set(labels)].map((label) => [label, [label ?? '']]));
  const records = images.map((path, index) => ({
    id: path,
    images: [path],
    cells: cellsByLabel.get(labels[index]) ?? [''],
    text: descriptions.get(path),
    label: labels[index],
    split: splits[index],
  }));
  return { ...buildColumns([], { text: [] }), records, notices: [] };
}

function buildWithTable(
  inventory: Inventory,
  directoryLayout: DirectoryLayout,
  selection: TableSelection,
  choices: ImportChoices,
): Reading {
  // Name prefixes are weak evidence, so any table outranks them.
  const { labelSource, isTentative } = directoryLayout;
  const { table, columns, question } = selection.columns
    ? { table: selection.table ?? 0, columns: selection.columns, question: undefined }
    : guessSelection(inventory, isTentative ? undefined : labelSource, selection.table);
  const mapping = { table, columns, chosen: selection.table !== undefined };
  if (columns.image) {
    const isOutranked = isTentative && !choices.keepsDirectoryLabels;
    const reading = mapTable(
      inventory,
      isOutranked ? { ...directoryLayout, labels: [] } : directoryLayout,
      mapping,
      // The layout repeats a manifest's labels, and keeps one such as `NA`, which a cell would lose as a missing value.
      isManifest(inventory.tables[table]) ? { keepsDirectoryLabels: true, ...omitBy(choices, isUndefined) } : choices,
    );
    return { ...reading, recordSet: { ...reading.recordSet, question } };
  }

  // Many directories hold JSON and text files that have nothing to do with the images.
  const selected = inventory.tables[table];
  const isSilent =
    question || selection.columns || /^(json|txt)$/.test(getExtension(selected.path)) || isSampleSubmission(selected);
  return {
    recordSet: {
      ...buildWithoutTable(inventory, directoryLayout),
      table: { ...mapping, rowRecordIds: new Map(), rowsWithoutImage: [], imagesWithoutRow: [] },
      notices: isSilent ? [] : [`No column of ${getTableName(selected)} names these images, so it was not used.`],
      question,
    },
  };
}

function listUnusedTables(
  { tables, images }: Inventory,
  { table: mapping }: Reading['recordSet'],
  classList?: Table,
): SkippedFile[] {
  return tables.flatMap((table, index) => {
    if (mapping?.rowRecordIds.has(index) || table === classList) return [];
    let reason = 'No column names these images.';
    if (isSampleSubmission(table)) reason = 'A sample submission holds placeholders, not labels.';
    else if (index === mapping?.table && mapping.chosen) reason = 'No image column is chosen.';
    else if (mapping?.columns.image && guessImageColumns(table, images).matchCount > 0)
      reason = `Its columns differ from those of ${getTableName(tables[mapping.table])}. “Change columns” can use it instead.`;
    else if (!mapping?.columns.image && guessImageColumns(table, images).matchCount > 0)
      reason = 'No image column is chosen.';
    return { path: getTableName(table), reason };
  });
}

function canonicaliseLabels(records: readonly DataRecord[]): DataRecord[] {
  const spellings = findCanonicalSpellings(records.flatMap(({ label }) => label ?? []));
  const canonicalRecords = records.map((record) => {
    const label = record.label && spellings.get(record.label);
    return label === record.label ? record : { ...record, label };
  });
  const classes = new Set(canonicalRecords.map(({ images, label }) => (images.length > 0 ? label : undefined)));
  classes.delete(undefined);
  if (classes.size <= LIMITS.classes) return canonicalRecords;
  throw new LimitError(
    `There are ${formatInteger(classes.size)} classes, and the limit is ${formatInteger(LIMITS.classes)}. Merge or leave out some.`,
  );
}

const MAX_LISTED_NAMES = 4;

function formatNames(names: readonly string[]): string {
  const otherCount = names.length - MAX_LISTED_NAMES + 1;
  return new Intl.ListFormat('en-GB').format(
    otherCount > 1 ? [...names.slice(0, MAX_LISTED_NAMES - 1), `${otherCount} more`] : names,
  );
}

function describeLayout(
  { recordSet, classList, hasTableLabels }: Reading,
  { tables, descriptions }: Inventory,
  labelSource: LabelSource | undefined,
  { keepsDirectoryLabels }: ImportChoices,
): string {
  const { records, table } = recordSet;
  if (table && !table.chosen && isManifest(tables[table.table]))
    return `This is an exported data set: its records, labels and splits come from ${tables[table.table].path}.`;
  const quote = (name: string) => `“${name}”`;
  const {
    image,
    otherImages = [],
    key,
    label,
    oneHot = [],
    split,
    text = [],
  } = table?.columns.image ? table.columns : {};
  const tableNames = formatNames([...(table?.rowRecordIds.keys() ?? [])].map((index) => getTableName(tables[index])));
  const textSources = [...(descriptions.size > 0 ? ['text files beside the images'] : []), ...text.map(quote)];
  const usesNames = labelSource && (hasTableLabels ? keepsDirectoryLabels : records.some((record) => record.label));
  const labels = formatNames([
    ...(usesNames ? [`the ${labelSource === 'directories' ? 'folder' : 'file'} names`] : []),
    ...(hasTableLabels ? (label ? [label] : oneHot).map(quote) : []),
  ]);
  const clauses = [
    image && `images are named by ${formatNames([image, ...otherImages].map(quote))} in ${tableNames}`,
    key && `products are told apart by ${quote(key)}`,
    labels
      ? `labels come from ${labels}${classList ? `, with the names in ${classList.path}` : ''}`
      : 'no labels were found',
    textSources.length > 0 ? `text comes from ${formatNames(textSources)}` : 'no text was found',
    records.some((record) => record.split) &&
      `the split comes from ${split ? quote(split) : 'the names “train” and “test”'}`,
  ];
  return `${upperFirst(clauses.filter(Boolean).join('; '))}.`;
}
