// Version 1 had one item for each image, without cells, and mapped each table row to its images.
import { omit } from 'es-toolkit';
import type { Dataset, GroundTruth, Inventory, RecordSet } from '../../dataset/dataset.ts';
import { normaliseLabel } from '../../dataset/labels.ts';
import { createRandomId } from '../../dataset/random-id.ts';
import type { DataRecord } from '../../dataset/record.ts';
import { alignRows, buildColumns, mergeCells, replaceCell } from '../../dataset/tables/columns.ts';
import type { TableMapping } from '../../dataset/tables/table.ts';

export interface Version1Dataset
  extends Omit<Inventory, 'originalPaths'>, Pick<RecordSet, 'layout' | 'notices' | 'question'> {
  readonly id: string;
  readonly name: string;
  readonly items: readonly (Pick<DataRecord, 'text' | 'label' | 'split'> & { readonly path: string })[];
  readonly table?: Omit<TableMapping, 'rowRecordIds'> & {
    /** By table index, the images of each row. */
    readonly rowImages: ReadonlyMap<number, readonly (readonly string[])[]>;
  };
  readonly truth?: GroundTruth;
}

/** Makes one record of each item, in order, with its path as the id. Text, labels and splits are unchanged. */
export function migrateDataset({ items, table, truth, ...unchanged }: Version1Dataset): Omit<Dataset, 'files'> {
  const tableRows = [...(table?.rowImages ?? [])];
  const { columns, labelColumn } = buildColumns(
    tableRows.map(([tableIndex]) => unchanged.tables[tableIndex]),
    table?.columns.image ? table.columns : { text: [] },
  );
  const cellsByPath = new Map<string, readonly string[]>();
  for (const [tableIndex, rowImages] of tableRows) {
    alignRows(unchanged.tables[tableIndex], columns).forEach((cells, rowIndex) => {
      for (const path of rowImages[rowIndex]) {
        const earlierCells = cellsByPath.get(path);
        cellsByPath.set(path, earlierCells ? mergeCells(earlierCells, cells) : cells);
      }
    });
  }

  const labelIndex = columns.findIndex(({ name }) => name === labelColumn);
  const records = items.map(({ path, text, label, split }) => {
    const cells = cellsByPath.get(path) ?? [];
    // The label differs from the cell if it came from a directory, or if the image's rows conflict.
    const isLabelInCell = normaliseLabel(cells[labelIndex] ?? '') === normaliseLabel(label ?? '');
    return {
      id: path,
      images: [path],
      cells: isLabelInCell ? cells : replaceCell(cells, labelIndex, label),
      text,
      label,
      split,
    };
  });
  const rowRecordIds = new Map(tableRows.map(([index, rowImages]) => [index, rowImages.map((paths) => paths.at(0))]));
  return {
    ...unchanged,
    revision: createRandomId(),
    originalPaths: new Map(),
    columns,
    labelColumn,
    records,
    table: table && { ...omit(table, ['rowImages']), rowRecordIds },
    groundTruth: truth,
  };
}
