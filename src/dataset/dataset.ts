import type { EmbeddingFile } from './embeddings/embeddings.ts';
import type { Column, DataRecord, ImageSource, SkippedFile } from './record.ts';
import type { ImportChoices, Table, TableMapping } from './tables/table.ts';

/** The values that are known to be true of each image, such as its colours. Never trained on. */
export interface GroundTruth {
  readonly name: string;
  /** By image path. */
  readonly values: ReadonlyMap<string, readonly string[]>;
}

/** The contents of the user's files. Records are rebuilt from it when a column's role changes or files are added. */
export interface Inventory {
  /** Sorted paths. */
  readonly images: readonly string[];
  /** By path, the path in the user's directory of each image that was renamed because another image had that path. */
  readonly originalPaths: ReadonlyMap<string, string>;
  /** By image path. */
  readonly descriptions: ReadonlyMap<string, string>;
  readonly tables: readonly Table[];
  readonly skipped: readonly SkippedFile[];
  /** Files that have no fault, but that are no image, description or table. */
  readonly unusedFiles?: readonly SkippedFile[];
}

/** The records that one choice of table and column roles makes of an inventory. */
export interface RecordSet {
  readonly columns: readonly Column[];
  /** The target column that a categories recipe learns. It is always in `columns`, even where every cell is empty. */
  readonly labelColumn: string;
  /** Sorted by first image path in code units, then by id. Records without an image come last. */
  readonly records: readonly DataRecord[];
  /** How the files were read, in a sentence. The sample adds another. */
  readonly layout: readonly string[];
  readonly notices: readonly string[];
  readonly table?: TableMapping;
  readonly choices?: ImportChoices;
  /** What the user must decide on the Data screen before a run can start. */
  readonly question?: string;
}

/** An immutable revision of the data. Plain data, except for `files`. */
export interface Dataset extends Inventory, RecordSet {
  /** Shared by all revisions. Under one id, a path always refers to the same bytes. */
  readonly id: string;
  /** Unique to this revision. */
  readonly revision: string;
  readonly name: string;
  readonly files: ImageSource;
  /** Present for the generated sample: the settings that regenerate its files. */
  readonly sample?: { readonly count: number; readonly seed: number };
  readonly groundTruth?: GroundTruth;
  /** Oldest first. */
  readonly embeddings?: readonly EmbeddingFile[];
}
