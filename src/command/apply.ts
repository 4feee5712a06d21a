// `apply`: predictions as JSON Lines, in the order of the input, with a few batches in memory at a time.
import { isPlainObject } from 'es-toolkit';
import { pMapIterable } from 'p-map';
import { formatCount, formatInteger } from '../dataset/limits.ts';
import { hashString } from '../dataset/split.ts';
import type { OpenOptions } from '../library/types.ts';
import { splitIntoChunks } from '../math/arrays.ts';
import type { Model } from '../pipeline/run.ts';
import { NodeFile } from '../platform/node/disk-files.ts';
import type { Platform } from '../workspace/platform.ts';
import {
  type ImageInput,
  type ImagePrediction,
  predictBatch,
  predictImages,
  validatePredictionModels,
} from '../workspace/predictions.ts';
import { getErrorMessage } from '../workspace/tasks.ts';
import { writeStandardOutput } from './output.ts';
import { clearProgress, printNotice, showProgress } from './terminal.ts';
import { openProject, readModelFile } from './projects.ts';

/** `index` is from 1 to `count`. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

type ParsedLine = ImageInput | { readonly path: string; readonly reason: string };

const BATCH_SIZE = 256;
/** The pool extracts one batch while the engine scores the other. */
const BATCH_CONCURRENCY = 2;
const MAX_LINE_LENGTH = 10_000_000;
const SHARD_SEED = 0;

/** By a hash, so that shards agree even where their inputs are listed in different orders. */
const isInShard = (key: string, { index, count }: Shard) => hashString(key, SHARD_SEED) % count === index - 1;

/** Yields lines as soon as they arrive, so that a caller can wait for each response before it writes the next. */
async function* readLineBatches(input: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let partialLine = '';
  for await (const chunk of input) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? '';
    if (partialLine.length > MAX_LINE_LENGTH)
      throw new Error(`A line of standard input is longer than ${formatInteger(MAX_LINE_LENGTH)} characters.`);
    yield lines;
  }
  yield [partialLine + decoder.decode()];
}

/** A line that starts with `{` and a quote is a JSON record. Any other is a path. */
function parseLine(line: string): ParsedLine {
  if (!/^\s*\{\s*["}]/.test(line)) return { path: line, file: new NodeFile(line) };
  try {
    const { path, text, ...fields } = JSON.parse(line) as Record<string, unknown>;
    if (typeof path !== 'string') return { path: line, reason: 'The JSON record has no string "path".' };
    if (typeof (text ?? '') !== 'string') return { path, reason: 'The "text" of the JSON record is not a string.' };
    const cells = Object.entries(fields)
      .filter(([, value]) => value !== null && !isPlainObject(value))
      .map(([name, value]) => [name, [value].flat().join('; ')] as const);
    return { path, file: new NodeFile(path), text: text as string | undefined, cells: Object.fromEntries(cells) };
  } catch (error) {
    return { path: line, reason: `The line is not valid JSON (${getErrorMessage(error)}).` };
  }
}

function predictStandardInput(platform: Platform, models: readonly Model[], shard: Shard) {
  async function* readBatches() {
    for await (const lines of readLineBatches(process.stdin)) {
      const inputs = lines.filter((line) => line.trim()).map((line) => parseLine(line.replace(/\r$/, '')));
      yield* splitIntoChunks(
        inputs.filter(({ path }) => isInShard(path, shard)),
        BATCH_SIZE,
      );
    }
  }
  async function predictLines(lines: readonly ParsedLine[]): Promise<ImagePrediction[]> {
    const inputs = lines.filter((line) => 'file' in line);
    const predictions = (await predictImages(platform, models, inputs)).reverse();
    return lines.map((line) => ('file' in line ? predictions.pop()! : line));
  }
  return pMapIterable(readBatches(), predictLines, { concurrency: BATCH_CONCURRENCY });
}

/** Imports `input` as the page does, so that descriptions and tables reach the model. */
async function* predictFiles(platform: Platform, models: readonly Model[], input: string, options: ApplyOptions) {
  const { dataset } = (await openProject(platform, [input], options)).getProject();
  for (const notice of dataset.notices) printNotice(notice);
  yield dataset.skipped
    .filter(({ path }) => isInShard(path, options.shard))
    .map(({ path, reason }) => ({ path, reason }));
  const shardRecords = dataset.records.filter(({ id }) => isInShard(id, options.shard));
  yield* pMapIterable(
    splitIntoChunks(shardRecords, BATCH_SIZE),
    (records) => predictBatch(platform, models, { ...dataset, records }),
    { concurrency: BATCH_CONCURRENCY },
  );
}

interface ApplyOptions extends Pick<OpenOptions, 'imageColumn'> {
  readonly shard: Shard;
}

export async function executeApply(platform: Platform, modelPath: string, input: string, options: ApplyOptions) {
  const models = await readModelFile(platform, modelPath);
  validatePredictionModels(models);
  const batches: AsyncIterable<ImagePrediction[]> =
    input === '-'
      ? predictStandardInput(platform, models, options.shard)
      : predictFiles(platform, models, input, options);
  let [lineCount, failureCount] = [0, 0];
  for await (const predictions of batches) {
    if (process.stdout.isTTY) clearProgress();
    await writeStandardOutput(predictions.map((prediction) => `${JSON.stringify(prediction)}\n`).join(''));
    lineCount += predictions.length;
    failureCount += predictions.filter(({ reason }) => reason !== undefined).length;
    showProgress({ stage: 'Scoring images', done: lineCount, total: 0 });
  }
  if (failureCount > 0)
    printNotice(
      `${formatInteger(failureCount)} of ${formatCount(lineCount, 'input')} had no prediction: see "reason".`,
    );
}
