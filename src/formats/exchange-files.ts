// The files that carry a run's features and models to other tools. They have a row for each record.
import type { DataRecord } from '../dataset/record.ts';
import { encodeLabels } from '../evaluate/confusion.ts';
import { findIndices, mean, range, sum } from '../math/arrays.ts';
import { getColumn } from '../math/matrix.ts';
import { type Features, getFeatureWidth, getRowCount } from '../math/vectors.ts';
import type { Run, TaskOptions } from '../pipeline/run.ts';
import { type Cell, streamCsv } from './csv.ts';
import { serialiseNpy } from './feature-files.ts';
import { serialiseLibsvmData, serialiseLibsvmModel } from './libsvm.ts';
import { allocateFileNames, writeZip } from './zip.ts';

type ExportedRun = Pick<Run, 'records' | 'model' | 'result' | 'applied'>;

interface ExchangeFile {
  readonly path: string;
  /** Approximate, for the progress bar. */
  readonly partCount: number;
  readonly parts: Iterator<string | Uint8Array>;
}

interface Exchange {
  readonly files: readonly ExchangeFile[];
  /** The rows of index.csv, which gives the record of each row or line. */
  readonly index: readonly (readonly Cell[])[];
}

function getSplits({ records, result }: ExportedRun): DataRecord['split'][] {
  if (result.job !== 'attributes') return records.map(({ split }) => split);
  const ranked = new Set(result.ranked);
  return records.map((_, row) => (ranked.size === records.length ? undefined : ranked.has(row) ? 'test' : 'train'));
}

/** For each extractor, its settings and its columns, as the Python slice `features[:, start:stop]`. */
function serialiseColumnMap({ extractors }: ExportedRun['model'], features: Features): string {
  let stop = 0;
  const ranges = extractors.map(({ settings }, index) => {
    const start = stop;
    stop += features[index].width;
    return { extractor: settings.kind, start, stop, settings };
  });
  return `${JSON.stringify({ extractors: ranges }, undefined, 2)}\n`;
}

export function createNpyExchange(run: ExportedRun, features: Features): Exchange {
  const { records, model, result } = run;
  const splits = getSplits(run);
  const weakLabels =
    result.job === 'attributes' ? model.outputs.map((_, outputIndex) => getColumn(result.weakLabels, outputIndex)) : [];
  const weakLabelNames = weakLabels.map((_, outputIndex) => `text says ${model.outputs[outputIndex]}`);
  const rows = records.map(({ id, images, label }, rowIndex) => [
    rowIndex,
    images[0],
    label,
    splits[rowIndex],
    ...weakLabels.map((column) => Math.sign(column[rowIndex])),
    id,
  ]);
  return {
    files: [
      { path: 'features.npy', partCount: records.length, parts: serialiseNpy(features, range(records.length)) },
      { path: 'columns.json', partCount: 1, parts: [serialiseColumnMap(model, features)].values() },
    ],
    index: [['row', 'path', 'label', 'split', ...weakLabelNames, 'record'], ...rows],
  };
}

interface LibsvmSubset {
  readonly path: string;
  readonly rowIndices: readonly number[];
  readonly getLabel: (rowIndex: number) => number;
}

/** Classes count from 1, a term's examples are 1 or -1, and 0 stands for no label. */
function listLibsvmSubsets({ records, model, result, applied }: ExportedRun): LibsvmSubset[] {
  if (result.job === 'attributes') {
    const names = allocateFileNames(model.outputs);
    const trainingSets = model.outputs.map((output, outputIndex): LibsvmSubset => {
      const signs = getColumn(result.weakLabels, outputIndex).map(Math.sign);
      return {
        path: `${names.get(output)}.train.libsvm`,
        rowIndices: applied ? [] : findIndices(signs, Boolean),
        getLabel: (rowIndex) => signs[rowIndex],
      };
    });
    return [...trainingSets, { path: 'test.libsvm', rowIndices: result.ranked, getLabel: () => 0 }];
  }
  const classIndices = encodeLabels(records, model.outputs);
  const getLabel = (rowIndex: number) => classIndices[rowIndex] + 1;
  // Records in no split are to be predicted, as the test set is.
  return (['train', 'validation', 'test'] as const).map((name) => ({
    path: `${name}.libsvm`,
    rowIndices: findIndices(records, ({ split = 'test' }) => split === name),
    getLabel,
  }));
}

export function createLibsvmExchange(run: ExportedRun, features: Features): Exchange {
  const subsets = listLibsvmSubsets(run).filter(({ rowIndices }) => rowIndices.length > 0);
  const rows = subsets.flatMap(({ path, rowIndices, getLabel }) =>
    rowIndices.map((rowIndex, lineIndex) => {
      const { id, images, label } = run.records[rowIndex];
      return [path, lineIndex + 1, images[0], label, getLabel(rowIndex), id];
    }),
  );
  return {
    files: subsets.map(({ path, rowIndices, getLabel }) => ({
      path,
      partCount: rowIndices.length,
      parts: serialiseLibsvmData(features, rowIndices, getLabel),
    })),
    index: [['file', 'line', 'path', 'label', 'LIBSVM label', 'record'], ...rows],
  };
}

/** A model file for each output, with the features to test them on. */
function createModelExchange(run: ExportedRun, features: Features): Exchange {
  const { targets, outputs } = run.model;
  const names = allocateFileNames(outputs);
  const modelFiles = targets
    .flatMap(({ classifier, values }) => {
      if (classifier.kind !== 'kernel-svm')
        throw new Error(`Only a kernel SVM can be saved as LIBSVM models, and the learner is ${classifier.kind}.`);
      return values.map((_, valueIndex) => ({
        partCount: classifier.model.machines[valueIndex].coefficients.filter(Boolean).length,
        parts: serialiseLibsvmModel(classifier.model, valueIndex),
      }));
    })
    .map((file, outputIndex) => ({ ...file, path: `${names.get(outputs[outputIndex])}.model` }));
  const { files, index } = createLibsvmExchange(run, features);
  return { files: [...modelFiles, ...files], index };
}

const EXCHANGES = { npy: createNpyExchange, libsvm: createLibsvmExchange, models: createModelExchange };
export type ExchangeKind = keyof typeof EXCHANGES;

/** About what a browser can hold while it writes a ZIP. */
const MAX_EXPORT_BYTES = 2e9;
const PARTS_PER_PROGRESS_REPORT = 50;

/** Estimates the size from the features of a few records, so that the error need not wait for all of them. */
export function validateExportSize(kind: ExchangeKind, run: ExportedRun, sample: Features): void {
  const sampleLines = serialiseLibsvmData(sample, range(getRowCount(sample)), () => 0);
  const bytes =
    kind === 'npy'
      ? 4 * getFeatureWidth(sample) * run.records.length
      : mean(Array.from(sampleLines, ({ length }) => length)) *
        sum(listLibsvmSubsets(run).map(({ rowIndices }) => rowIndices.length));
  if (bytes > MAX_EXPORT_BYTES) {
    throw new Error(
      `These features would take about ${Math.ceil(bytes / 1e9)} GB, and a browser can write 2 GB. Use fewer images or shorter features; .npy is the smaller form for dense ones.`,
    );
  }
}

/** Each part is streamed into the ZIP, so that no file is held twice. */
export async function zipExchange(
  kind: ExchangeKind,
  run: ExportedRun,
  features: Features,
  { signal, onProgress }: TaskOptions = {},
): Promise<Blob> {
  const { files, index } = EXCHANGES[kind](run, features);
  const total = sum(files.map(({ partCount }) => partCount));
  const encoder = new TextEncoder();
  let done = 0;
  const streamParts = (parts: ExchangeFile['parts']) =>
    new ReadableStream<Uint8Array>({
      pull(controller) {
        signal?.throwIfAborted();
        const part = parts.next();
        if (part.done) return controller.close();
        if (done++ % PARTS_PER_PROGRESS_REPORT === 0)
          onProgress?.({ stage: 'Writing the files', done: Math.min(done, total), total });
        controller.enqueue(typeof part.value === 'string' ? encoder.encode(part.value) : part.value);
      },
    });
  return writeZip([
    ...files.map(({ path, parts }) => ({ path, content: streamParts(parts) })),
    { path: 'index.csv', content: await streamCsv(index, { signal }) },
  ]);
}
