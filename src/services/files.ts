// Reads and writes the user's files. Each method imports its code on first use.
import type { Inventory } from '../dataset/dataset.ts';
import type { TableSelection } from '../dataset/tables/table.ts';
import type { TaskOptions } from '../pipeline/run.ts';

/** Returns the function that `load` gives, without loading it until it is called. */
function loadLazily<Args extends unknown[], Result>(load: () => Promise<(...args: Args) => Result>) {
  return async (...args: Args): Promise<Awaited<Result>> => await (await load())(...args);
}

export function createFileService() {
  return {
    importFiles: loadLazily(async () => (await import('../dataset/import-files.ts')).importFiles),
    buildRecords: async (
      { inventory, selection }: { inventory: Inventory; selection: TableSelection },
      _options?: TaskOptions,
    ) => (await import('../dataset/build-records.ts')).buildRecords(inventory, selection),
    readGroundTruth: async ({ name, bytes, images }: { name: string; bytes: Uint8Array; images: readonly string[] }) =>
      (await import('../dataset/tables/ground-truth.ts')).readGroundTruth(name, bytes, images),
    /** Here, because the detector would block the page, and the engine may be busy. */
    detectLanguages: async ({ sample }: { sample: readonly string[] }) =>
      (await import('../text/fit-tokeniser.ts')).detectTokeniserSettings(sample),
    /** Loads the import while the user chooses a directory. */
    warmUp: async (): Promise<void> => {
      await import('../dataset/import-files.ts');
    },
    writeFilledCsv: loadLazily(async () => (await import('../formats/filled-table/write-table.ts')).writeFilledCsv),
    writeFilledTable: loadLazily(async () => (await import('../formats/filled-table/write-table.ts')).writeFilledTable),
    prepareModel: loadLazily(async () => (await import('../storage/model-preparation.ts')).prepareVerifiedModel),
    readSavedFile: loadLazily(async () => (await import('../storage/files/saved-files.ts')).readSavedFile),
    writeModelFile: loadLazily(async () => (await import('../storage/files/saved-files.ts')).writeModelFile),
    writeProjectFile: loadLazily(async () => (await import('../storage/files/saved-files.ts')).writeProjectFile),
  };
}

export type FileService = ReturnType<typeof createFileService>;
