// The interface of an extractor, which turns images or text into vectors.
import type { z } from 'zod';
import type { EmbeddingFile } from '../../dataset/embeddings/embeddings.ts';
import type { DataRecord } from '../../dataset/record.ts';
import type { FindNearest } from '../../learn/clustering/nearest-word.ts';
import { splitIntoChunks } from '../../math/arrays.ts';
import { toByteRow } from '../../math/byte-products.ts';
import { type ByteRow, type Row, toMatrix, type Vectors } from '../../math/vectors.ts';
import type { ModelReader } from '../../pretrained/encoder.ts';
import type { Tokeniser } from '../../text/tokeniser.ts';
import type { Descriptors } from '../../vision/descriptors.ts';
import type { RgbaImage } from '../../vision/image.ts';

export interface ExtractorInput {
  readonly image?: RgbaImage;
  readonly text?: string;
  /** The paths of a record's images, and the files in which their embeddings are looked up. */
  readonly images?: readonly string[];
  readonly embeddings?: readonly EmbeddingFile[];
  /** By `getDescriptorKey`. A local extractor encodes these instead of describing `image`. */
  readonly descriptors?: Readonly<Record<string, Descriptors>>;
}

interface TrainingData {
  readonly texts: readonly (string | undefined)[];
  /** That of the dataset's languages, for a text feature with stemming. */
  readonly tokeniser?: Tokeniser;
  /** For a local extractor: sampled from the training images. */
  readonly descriptors?: Descriptors;
  /** For an extractor whose input is `embeddings`. */
  readonly records?: readonly DataRecord[];
  readonly embeddings?: readonly EmbeddingFile[];
  readonly seed: number;
  readonly findNearest: FindNearest;
}

export interface Extractor<Schema extends z.ZodObject = z.ZodObject, State = unknown> {
  /** Has a literal `kind`, and a default, title and help for each setting. */
  readonly settings: Schema;
  /** Images are transformed in the pool, and text and the dataset's embeddings in the engine. */
  readonly input: 'image' | 'text' | 'embeddings';
  /** Part of the cache key. Required where two implementations give different rows. */
  readonly backend?: string;
  /** Learns the state. Returns undefined if the data does not allow this feature. */
  fit?(settings: z.output<Schema>, data: TrainingData, signal?: AbortSignal): Promise<State | undefined>;
  /** Called once in each worker, for many batches. */
  load(
    settings: z.output<Schema>,
    state: State,
    signal: AbortSignal | undefined,
    resources: { readonly readModel: ModelReader },
  ): Promise<Transformer>;
  /** A local extractor's first step, which needs no state. */
  describe?(image: RgbaImage, settings: z.output<Schema>): Descriptors;
  /** Makes one vector of each record's rows. The default is `poolRows`. */
  assemble?(rowsByRecord: readonly (readonly Row[])[], settings: z.output<Schema>, state: State): Vectors;
  /** The settings that `fit` and `transform` depend on, if some affect only `assemble`. */
  getCacheSettings?(settings: z.output<Schema>): unknown;
}

export interface Transformer {
  /** The most inputs that `transform` takes. The default of 1 lets each image reuse the previous one's buffers. */
  readonly batchSize?: number;
  /** Returns one row per input, of the same width for all inputs and never NaN. Calls may overlap. */
  transform(inputs: readonly ExtractorInput[], signal?: AbortSignal): Promise<Row[]>;
  dispose?(): Promise<void>;
}

export async function transformInBatches(
  transformer: Transformer,
  inputs: readonly ExtractorInput[],
  signal?: AbortSignal,
): Promise<Row[]> {
  const batches: Row[][] = [];
  for (const batch of splitIntoChunks(inputs, transformer.batchSize ?? 1)) {
    signal?.throwIfAborted();
    batches.push(await transformer.transform(batch, signal));
  }
  return batches.flat();
}

/** The sum of `rows` divided by `divisor`. A single row is returned as it is. */
export function sumRows(rows: readonly Float32Array[], divisor = 1): Float32Array {
  if (rows.length === 1) return rows[0];
  const total = new Float32Array(rows[0].length);
  for (const row of rows) for (let index = 0; index < row.length; index++) total[index] += row[index] / divisor;
  return total;
}

/** The mean of each record's dense or byte rows. */
export function poolRows(rowsByRecord: readonly (readonly Row[])[]): Vectors {
  const firstRow = rowsByRecord.at(0)?.[0];
  if (!firstRow || !('bytes' in firstRow)) {
    const rows = (rowsByRecord as Float32Array[][]).map((imageRows) => sumRows(imageRows, imageRows.length));
    return { kind: 'dense', width: rows.at(0)?.length ?? 0, rows };
  }
  const width = firstRow.bytes.length;
  const toFloats = (row: ByteRow) => toMatrix([{ kind: 'bytes', width, rows: [row] }]).data;
  const rows = (rowsByRecord as ByteRow[][]).map((imageRows) =>
    imageRows.length === 1 ? imageRows[0] : toByteRow(sumRows(imageRows.map(toFloats), imageRows.length)),
  );
  return { kind: 'bytes', width, rows };
}
