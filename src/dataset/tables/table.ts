import type { LabelSource } from '../import/directory-layout.ts';
import type { SkippedFile } from '../record.ts';

type TableFormat = 'csv' | 'excel' | 'json' | 'json-lines';

/** One file, or one sheet of it, as trimmed text cells without title rows or empty rows. */
export interface Table {
  readonly path: string;
  readonly format: TableFormat;
  /** The original file, so that an export can leave it unchanged. */
  readonly bytes: Uint8Array;
  readonly sheet?: string;
  /** The encoding of `bytes`. Absent for a workbook, and for a table that version 1 stored. */
  readonly encoding?: string;
  /** Unique and not empty. */
  readonly columns: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** For each of `rows`, its index among all rows of the file. */
  readonly positions: readonly number[];
  /** Absent where the file has no header row. */
  readonly headerPosition?: number;
  /**
   * Where several images have had one path: by that original path, the path of the image that this table means.
   * It is fixed when the table is imported, so that a later image cannot take over its rows.
   */
  readonly imageAliases?: ReadonlyMap<string, string>;
  /** The rows came from one JSON file for each image, so `path` and `bytes` are not a file of the user's. */
  readonly isAssembled?: boolean;
  /** By index, the class names that a JSON file lists beside its rows. */
  readonly classNames?: ReadonlyMap<string, string>;
  /** Damage that did not stop the file from being read. */
  readonly notices?: readonly string[];
}

export function getTableName({ path, sheet, isAssembled }: Table): string {
  if (isAssembled) return 'the JSON files beside the images';
  return sheet ? `${path} (${sheet})` : path;
}

/** Column names by role. */
export interface ColumnSelection {
  readonly image?: string;
  /** Further images of the same record. */
  readonly otherImages?: readonly string[];
  /** Identifies a product, as a SKU or a handle does. */
  readonly key?: string;
  /** Names the product of which a row is a variant. */
  readonly parent?: string;
  readonly text: readonly string[];
  readonly label?: string;
  /** Without `label`, the yes-or-no columns that are named after the classes. */
  readonly oneHot?: readonly string[];
  readonly split?: string;
}

/** Two tables, or a table and the directory names, give one record different values in `column`. */
export interface Conflict {
  readonly recordId: string;
  readonly column: string;
  readonly options: readonly { readonly source: string; readonly value: string }[];
  /** The option in use: the user's choice, or else the first. */
  readonly chosenIndex: number;
  /** The user has chosen among these options. */
  readonly isResolved: boolean;
}

export const getConflictId = ({ recordId, column }: Pick<Conflict, 'recordId' | 'column'>): string =>
  `${column}\n${recordId}`;

/** The choices that hold whichever table is selected, and that last when files are added. */
export interface ImportChoices {
  /** Where labels come from without a table. Guessed where absent. */
  readonly labelSource?: LabelSource | 'none';
  /** The directory labels were there before the table, so they come first in a conflict. */
  readonly keepsDirectoryLabels?: boolean;
  /** By conflict id. A conflict that gains an option keeps its value, and is open again. */
  readonly resolutions?: ReadonlyMap<string, { readonly value: string; readonly optionCount: number }>;
}

export interface TableSelection extends ImportChoices {
  /** An index into the dataset's `tables`. Tables with similar columns are read with it. Guessed where absent. */
  readonly table?: number;
  /** Guessed where absent. Without an image column, no table is used. */
  readonly columns?: ColumnSelection;
  /** Reads the selected table again in this encoding. */
  readonly encoding?: string;
}

export interface UnmatchedRow {
  readonly table: string;
  /** 1-based, as a spreadsheet shows it. */
  readonly row: number;
  readonly value: string;
  readonly reason: string;
}

/** How the rows of the selected table and its siblings became records. */
export interface TableMapping extends Required<Pick<TableSelection, 'table' | 'columns'>> {
  /** The user selected the table or its columns. Otherwise both were guessed. */
  readonly chosen: boolean;
  /** By the index of each table that was read: the id of each row's record. A malformed row has none. */
  readonly rowRecordIds: ReadonlyMap<number, readonly (string | undefined)[]>;
  readonly rowsWithoutImage: readonly UnmatchedRow[];
  readonly imagesWithoutRow: readonly string[];
  readonly conflicts?: readonly Conflict[];
  readonly unusedTables?: readonly SkippedFile[];
}
