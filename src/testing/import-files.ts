import Papa from 'papaparse';
import type { Dataset } from '../dataset/dataset.ts';
import { importDataset, type InputFile } from '../dataset/import-dataset.ts';
import { importFiles } from '../dataset/import-files.ts';
import type { DataRecord } from '../dataset/record.ts';

/** A bare path is an empty image file. A new dataset's import does not read images. */
type TestFile = string | readonly [path: string, content: string | Uint8Array];

const NO_BYTES = new Uint8Array();

export const toInputFiles = (files: readonly TestFile[]): InputFile[] =>
  files.map((file) => {
    const [path, content] = typeof file === 'string' ? [file, NO_BYTES] : file;
    return { path, bytes: typeof content === 'string' ? new TextEncoder().encode(content) : content };
  });

/** Imports `files` as a drop does, so each path starts with the name of the dropped directory. */
export const importTestFiles = (files: readonly TestFile[], earlier?: Dataset): Promise<Dataset> =>
  importDataset(importFiles, toInputFiles(files), {}, earlier);

/** Imports `files` with a CSV file of `rows`, whose header is the keys of the first row. */
export const importRows = (rows: object[], files: readonly TestFile[]): Promise<Dataset> =>
  importTestFiles([...files, ['t.csv', Papa.unparse(rows)]]);

/** By image path. */
export const getLabels = ({ records }: Dataset) =>
  Object.fromEntries(records.flatMap(({ images, label }) => images.map((path) => [path, label] as const)));

/** The fields of each record that a run learns from, for comparison with `toEqual`. */
export const summariseRecords = (records: readonly DataRecord[]) =>
  records.map(({ id, text, label, split }) => ({ id, text, label, split }));
