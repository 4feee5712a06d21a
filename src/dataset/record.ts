/** `validation` records tune a model's settings, and never train it. */
export type Split = 'train' | 'validation' | 'test';

type ColumnRole = 'image' | 'text' | 'target' | 'split' | 'ignored';

export interface Column {
  readonly name: string;
  readonly role: ColumnRole;
  /** Cells of this target column list several values, such as `leather; suede`. */
  readonly isMultiLabel?: boolean;
}

/** A row of a table, several rows of one product or image, or an image that no row names. */
export interface DataRecord {
  /** The key cell (SKU, handle), else the first image's path. Records that would share an id get a numeric suffix. */
  readonly id: string;
  /** Paths relative to the chosen directory, with `/`. May be empty, and may be shared with other records. */
  readonly images: readonly string[];
  /** Indexed like the dataset's `columns`. An empty or missing cell is unknown. Of merged rows, the first filled cell. */
  readonly cells: readonly string[];
  /** The key cell. Records with the same key are one product, and stay in one split. */
  readonly key?: string;
  /** The description file and the text columns as plain text. Parsed once, because resolving markup is slow. */
  readonly text?: string;
  /** The cell of the dataset's `labelColumn`, in its canonical spelling. */
  readonly label?: string;
  readonly split?: Split;
}

export interface SkippedFile {
  readonly path: string;
  readonly reason: string;
}

/** A file's bytes, which the receiver then owns, or the reason why they could not be read. */
export type FileBytes = ArrayBuffer | SkippedFile;

/** Reads a dataset's image files from the user's disk, an archive or a saved project. */
export interface ImageSource {
  /** Results are in the order of `paths`. */
  read(paths: readonly string[]): Promise<FileBytes[]>;
  /** Signals that `paths` have been copied elsewhere. The source may then be unable to read them again. */
  release?(paths: readonly string[]): void;
}

/** The part of the pipeline's `TaskOptions` that reading files uses. */
export interface ProgressOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { stage: string; done: number; total: number }) => void;
}

const MULTI_LABEL_SEPARATOR = /[;|,]/;

/** The values in a cell of a target column. An empty list means unknown. */
export function getCellValues(cell: string | undefined, { isMultiLabel }: Column): string[] {
  const values = isMultiLabel ? (cell ?? '').split(MULTI_LABEL_SEPARATOR) : [cell ?? ''];
  return values.map((value) => value.trim()).filter(Boolean);
}

const indexesById = new WeakMap<readonly DataRecord[], Map<string, number>>();

/** Returns the index of the record with `id`, or -1. The lookup table is built once for each array. */
export function findRecordIndex(records: readonly DataRecord[], id: string): number {
  const index = indexesById.get(records) ?? new Map(records.map((record, recordIndex) => [record.id, recordIndex]));
  indexesById.set(records, index);
  return index.get(id) ?? -1;
}

/** For each of `records`, its index in `others`, or -1. A record whose id changed is matched by its first image. */
export function alignRecords(records: readonly DataRecord[], others: readonly DataRecord[]): Int32Array {
  let indexByImage: Map<string, number> | undefined;
  return Int32Array.from(records, ({ id, images }, recordIndex) => {
    const otherIndex = others[recordIndex]?.id === id ? recordIndex : findRecordIndex(others, id);
    if (otherIndex >= 0) return otherIndex;
    indexByImage ??= new Map(
      others.flatMap((other, index) =>
        findRecordIndex(records, other.id) < 0 ? other.images.map((path) => [path, index] as const) : [],
      ),
    );
    return indexByImage.get(images[0]) ?? -1;
  });
}
