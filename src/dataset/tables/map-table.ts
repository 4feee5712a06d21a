// Turns the rows of the selected table and its siblings into records.
import { findIndices } from '../../math/arrays.ts';
import type { Inventory } from '../dataset.ts';
import { parsePartition, type DirectoryLayout } from '../import/directory-layout.ts';
import { formatCount } from '../limits.ts';
import { getFileName, removeExtension } from '../paths.ts';
import type { Column } from '../record.ts';
import { getNameHints } from './column-names.ts';
import { alignRows, buildColumns, isRowNumberColumn, parseCell } from './columns.ts';
import { createRecords } from './create-records.ts';
import { deriveLabels } from './derived-labels.ts';
import { removePredictions } from './exported-columns.ts';
import { isManifest } from './manifest.ts';
import { matchRows } from './match-images.ts';
import { mergeRows, type SourceRow } from './merge-rows.ts';
import { combineTables, listSiblings } from './select-tables.ts';
import { getTableName, type ColumnSelection, type ImportChoices, type Table, type TableMapping } from './table.ts';

const BOX_COLUMN = /^([xy][ _]?(min|max|cent(er|re)|\d)?|[wh]|bbox.*)$/i;

export function mapTable(
  inventory: Inventory,
  directoryLayout: DirectoryLayout,
  mapping: Pick<TableMapping, 'table' | 'columns' | 'chosen'>,
  choices: ImportChoices,
) {
  const tableIndices = listSiblings(inventory, mapping.table, mapping.columns);
  const originals = tableIndices.map((index) => inventory.tables[index]);
  const matches = originals.map((table) => matchRows(table, mapping.columns, inventory.images));
  const matchedImages = new Set(matches.flatMap(({ rowImages }) => rowImages.flatMap((paths) => paths ?? [])));
  const imagesWithoutRow = inventory.images.filter((path) => !matchedImages.has(path));

  const maskedTables = originals.map(removePredictions);
  const classLists = inventory.tables.filter((table) =>
    table.classNames ? originals.includes(table) : !originals.includes(table),
  );
  const { tables, label, classList } = deriveLabels(maskedTables, mapping.columns, classLists);
  const selection = { ...mapping.columns, label };
  const exportedColumns = maskedTables.flatMap((table) => table.exportedColumns ?? []);
  const selectedTable = tables[tableIndices.indexOf(mapping.table)];
  const combined = combineTables([...new Set([selectedTable, ...tables])], selection);
  const schema = buildColumns([combined], selection, [...exportedColumns, ...(selection.oneHot ?? [])]);

  const rowsByTable = tables.map((table, index) =>
    readRows(table, matches[index].rowImages, schema.columns, selection),
  );
  const groupByRow = mergeRows(
    [
      // These come first, so that an image keeps its path as its id even if some key equals it.
      { source: '', rows: imagesWithoutRow.map((path) => ({ cells: [], images: [path], partitionName: '' })) },
      ...rowsByTable.map((rows, index) => ({
        source: getTableName(tables[index]),
        rows: rows.filter((row) => row !== undefined),
      })),
    ],
    findComparedColumns(tables[0], schema.columns),
    findIndices(schema.columns, ({ role }) => role === 'image' || role === 'text'),
  );
  const rowRecordIds = new Map(
    tableIndices.map((tableIndex, index) => [
      tableIndex,
      rowsByTable[index].map((row) => row && groupByRow.get(row)?.id),
    ]),
  );
  const context = { ...schema, selection, choices, inventory, directoryLayout };
  const { records, notices, conflicts, hasTableLabels } = createRecords([...new Set(groupByRow.values())], context);

  // A row needs no image of its own if another row of its product has one.
  const idsWithImage = new Set(records.filter(({ images }) => images.length > 0).map(({ id }) => id));
  const rowsWithoutImage = matches.flatMap(({ unmatchedRows }, index) =>
    [...unmatchedRows].flatMap(([rowIndex, unmatched]) =>
      !unmatched.value && idsWithImage.has(rowRecordIds.get(tableIndices[index])?.[rowIndex] ?? '') ? [] : unmatched,
    ),
  );
  notices.unshift(...originals.flatMap((table) => table.notices?.map((notice) => `${table.path}: ${notice}`) ?? []));
  if (rowsWithoutImage.length > 0) {
    const [{ table, row, reason }] = rowsWithoutImage;
    const subject = formatCount(rowsWithoutImage.length, 'row has', 'rows have');
    notices.push(`${subject} no image. Row ${row} of ${table}: ${reason}`);
  }
  if (imagesWithoutRow.length > 0) {
    const tableNames = tables.length > 1 ? 'the tables' : getTableName(tables[0]);
    notices.push(`${formatCount(imagesWithoutRow.length, 'image has', 'images have')} no row in ${tableNames}.`);
  }
  const table: TableMapping = { ...mapping, rowRecordIds, rowsWithoutImage, imagesWithoutRow, conflicts };
  return { recordSet: { ...schema, records, notices, table }, classList, hasTableLabels };
}

/** Returns `undefined` for a malformed row. */
function readRows(
  table: Table,
  rowImages: readonly (readonly string[] | undefined)[],
  columns: readonly Column[],
  { key, parent, split, label, text }: ColumnSelection,
): (SourceRow | undefined)[] {
  const findIndex = (name?: string) => columns.findIndex((column) => column.name === name);
  const [keyIndex, parentIndex, splitIndex, labelIndex] = [key, parent, split, label].map(findIndex);
  const titleIndex = findIndex(text.find((name) => !getNameHints(name).has('image')));
  const productIndices = [labelIndex, ...text.map(findIndex)];
  const nameParts = [table.sheet ?? '', ...removeExtension(getFileName(table.path)).split(/[\W_]/)];
  const tablePartition = nameParts.find(parsePartition) ?? '';
  const rows = alignRows(table, columns);

  // A parent is named by its key or its id, which WooCommerce writes as `id:12`. A manifest's rows are all complete.
  const idIndex = columns.findIndex(({ name }) => /^id$/i.test(name));
  const referenceIndices = parentIndex < 0 || isManifest(table) ? [] : [idIndex, keyIndex];
  const rowsByReference = new Map(
    referenceIndices.flatMap((index) => rows.map((cells) => [cells[index], cells] as const)),
  );
  const parentRows = rows.map((cells) =>
    cells[parentIndex] ? rowsByReference.get(cells[parentIndex].replace(/^id:/, '')) : undefined,
  );
  const parents = new Set(parentRows);
  const getOwnKey = (cells: readonly string[]) =>
    parseCell(cells[keyIndex]) || (parents.has(cells) && cells[idIndex]) || undefined;

  return rows.map((cells, index) => {
    const images = rowImages[index];
    const parentCells = parentRows[index];
    const row = images && { cells, images, partitionName: split ? parseCell(cells[splitIndex]) : tablePartition };
    if (!row) return undefined;
    if (parentCells && !cells[labelIndex] && productIndices.some((column) => parentCells[column] && !cells[column]))
      return { ...row, key: getOwnKey(parentCells), isContinuation: true };
    const ownKey = getOwnKey(cells);
    const parentKey = parentCells
      ? getOwnKey(parentCells)
      : parseCell(cells[parentIndex]).replace(/^0$/, '') || undefined;
    const isContinuation = ownKey !== undefined && titleIndex >= 0 && !cells[titleIndex] && !cells[labelIndex];
    return { ...row, key: ownKey, parentKey, isContinuation };
  });
}

/**
 * The indices of the columns in which the rows of one record must agree. The others differ between such rows:
 * texts, images, row numbers, box coordinates, and columns about a text or an image, such as `caption number` or `Image Position`.
 */
function findComparedColumns(table: Table, columns: readonly Column[]): number[] {
  return findIndices(columns, ({ name, role }) => {
    if (BOX_COLUMN.test(name)) return false;
    if (role !== 'ignored') return role === 'target' || role === 'split';
    const hints = getNameHints(name);
    return !hints.has('image') && !hints.has('text') && !isRowNumberColumn(table, name);
  });
}
