// The library's public types. This file imports nothing, so the package's declarations need no other package.

/** A `File`, bytes with a relative path, or, in Node, a path on disk. */
export type Source = string | File | { readonly path: string; readonly bytes: Uint8Array };

export interface Progress {
  readonly stage: string;
  /** Within this stage. A `total` of 0 means that its length is unknown. */
  readonly done: number;
  readonly total: number;
  readonly secondsLeft?: number;
}

export interface TaskOptions {
  /** Aborting stops the work, and rejects the call with the signal's reason. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export interface OpenOptions extends TaskOptions {
  /** A recipe's id, or its `id` with the settings that differ. Without it, `run` does every job that the data allows. */
  readonly recipe?: string | RecipeSettings;
  /** The terms of an attribute recipe, or the class names of `zero-shot`. */
  readonly terms?: readonly string[];
  /** For `fill`: the columns to fill. */
  readonly columns?: readonly string[];
  /** For `fill`: the fraction of the filled cells that must be right. */
  readonly precision?: number;
  /** The ids of pretrained models that have been downloaded. */
  readonly pretrained?: readonly string[];
  /** Replaces the guess of the table's column that names the images. */
  readonly imageColumn?: string;
  /** Replaces the guess of the table's column that holds the classes. */
  readonly labelColumn?: string;
}

export interface RecipeSettings {
  readonly id: string;
  readonly [setting: string]: unknown;
}

export interface SheetOptions {
  /** The table to fill in place, where the input has several. The default is the last. */
  readonly table?: string;
  /** Adds `<column> source` and `<column> confidence`. The default is true. */
  readonly addsSourceColumns?: boolean;
}

export interface Workspace {
  /** Trains and scores. */
  run(options?: TaskOptions): Promise<Results>;
  /** Scores the data with the models of a model file or a project file, and trains nothing. */
  apply(model: Source, options?: TaskOptions): Promise<Results>;
  /** The input's table in its own format, with its gaps filled. Without a table, a new CSV file. */
  exportSheet(options?: SheetOptions): Promise<File>;
  /** A `.sightwords-model` file with the models of the latest results. */
  exportModel(): Promise<File>;
  /** A `.sightwords` file with the data and every run. */
  exportProject(options?: TaskOptions): Promise<File>;
  /** Cancels any work, and releases the data. */
  close(): void;
}

export interface ImageRecord {
  readonly image: Source;
  /** The description, for a model that was trained with text. */
  readonly text?: string;
  /** By column name, the row's other cells, for a fill model. */
  readonly cells?: Readonly<Record<string, string>>;
}

export interface Model {
  /** One prediction for each input, in order. It does not depend on the other inputs. */
  predict(inputs: readonly (Source | ImageRecord)[], options?: TaskOptions): Promise<Prediction[]>;
}

export interface Prediction {
  readonly path: string;
  readonly label?: string;
  readonly score?: number;
  /** The image is unlike all of the training images, so `label` is only the nearest class. */
  readonly outOfDistribution?: boolean;
  /** From a fill model: each column's likeliest value. */
  readonly columns?: Readonly<Record<string, { readonly label: string; readonly score: number }>>;
  /** From an attributes model: each term's score. */
  readonly terms?: Readonly<Record<string, number>>;
  /** Why the image could not be read. It then has no other field but `path`. */
  readonly reason?: string;
}

export interface ScoredImage {
  readonly path: string;
  readonly score: number;
}

export interface FilledColumn {
  /** The fraction of `cells` that is expected to be right. */
  readonly estimate: number | null;
  /** Why the column was not learnt. */
  readonly reason: string | null;
  readonly cells: readonly {
    readonly table?: string;
    readonly row?: number;
    readonly path?: string;
    readonly value: string;
    readonly confidence: number;
    readonly source: string;
  }[];
}

/** The content of `results.json`. docs/scripting.md describes all of its fields. */
export interface Results {
  readonly version: number;
  readonly recipe: RecipeSettings;
  readonly notices: readonly string[];
  readonly items: readonly {
    readonly path: string;
    readonly text?: string;
    readonly label?: string;
    readonly split?: 'train' | 'test';
  }[];
  readonly skipped: readonly { readonly path: string; readonly reason: string }[];
  readonly predictions?: readonly (ScoredImage & { readonly label: string; readonly outOfDistribution?: boolean })[];
  readonly evaluation?: {
    readonly on: 'test' | 'cross-validation';
    readonly variants: readonly { readonly name: string; readonly accuracy: number }[];
  };
  readonly rankings?: Readonly<Record<string, readonly ScoredImage[]>>;
  readonly neighbours?: Readonly<Record<string, readonly ScoredImage[]>>;
  readonly filled?: Readonly<Record<string, FilledColumn>>;
  readonly [field: string]: unknown;
}

/** Reads images with their tables and descriptions, archives of them, or one project file. */
export type OpenWorkspace = (input: Source | Iterable<Source>, options?: OpenOptions) => Promise<Workspace>;

/** Reads a model file, or the selected models of a project file. */
export type OpenModel = (source: Source) => Promise<Model>;

/** Fetches `dinov2-small` or `siglip-base` from its publisher and stores it, unless it is stored already. */
export type DownloadPretrainedModel = (id: string, options?: TaskOptions) => Promise<void>;
