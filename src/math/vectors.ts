// One feature's vectors, one per row. Rows are separate arrays, so selecting a subset copies nothing.
import { takeElements, sum } from './arrays.ts';
import { type Matrix, getRow, createZeroMatrix } from './matrix.ts';

export interface SparseRow {
  /** Ascending. */
  readonly indices: Uint32Array;
  readonly values: Float32Array;
}

/** A long vector quantised to seven bits per entry: value = (byte - BYTE_ZERO) x scale. */
export interface ByteRow {
  readonly bytes: Uint8Array;
  readonly scale: number;
}
export const BYTE_ZERO = 64;

interface Rows<Kind, Row> {
  readonly kind: Kind;
  readonly width: number;
  readonly rows: readonly Row[];
  /** The rows are a pretrained model's embeddings. Where the data cannot tell, learners trust them most. */
  readonly isPretrained?: boolean;
}
export type DenseVectors = Rows<'dense', Float32Array>;
export type SparseVectors = Rows<'sparse', SparseRow>;
export type ByteVectors = Rows<'bytes', ByteRow>;
export type Vectors = DenseVectors | SparseVectors | ByteVectors;
export type Row = Vectors['rows'][number];

/** The vectors of several features for the same rows, treated as concatenated. Never empty. */
export type Features = readonly Vectors[];

export function getRowCount(features: Features): number {
  return features[0].rows.length;
}

export function getFeatureWidth(features: Features): number {
  return sum(features.map(({ width }) => width));
}

export function takeVectors<V extends Vectors>(vectors: V, rowIndices: readonly number[]): V {
  return { ...vectors, rows: takeElements<Row>(vectors.rows, rowIndices) };
}

export function takeFeatureRows(features: Features, rowIndices: readonly number[]): Features {
  return features.map((vectors) => takeVectors(vectors, rowIndices));
}

/** Writes a row's values over the start of `target`, which must hold zeros. */
function writeDenseRow(row: Row, target: Float32Array): void {
  if (row instanceof Float32Array) {
    target.set(row);
  } else if ('indices' in row) {
    for (let entry = 0; entry < row.indices.length; entry++) target[row.indices[entry]] = row.values[entry];
  } else {
    const { bytes, scale } = row;
    for (let index = 0; index < bytes.length; index++) target[index] = (bytes[index] - BYTE_ZERO) * scale;
  }
}

/** Concatenates the features into a dense matrix. Select a subset of rows first where the result would be large. */
export function toMatrix(features: Features): Matrix {
  const matrix = createZeroMatrix(getRowCount(features), getFeatureWidth(features));
  let offset = 0;
  for (const { width, rows } of features) {
    rows.forEach((row, rowIndex) => writeDenseRow(row, getRow(matrix, rowIndex).subarray(offset)));
    offset += width;
  }
  return matrix;
}

/** A record without text, or an image without keypoints, has an empty row. */
export function isEmptyRow(row: Row): boolean {
  if (row instanceof Float32Array) return row.every((value) => value === 0);
  return 'indices' in row ? row.indices.length === 0 : row.scale === 0;
}
