// The residuals of `novelty.ts` for one feature. It needs no tfjs, so it also runs in the pool's workers.
import { dotFloats, mean, range, roundUp, splitIntoChunks } from '../math/arrays.ts';
import {
  multiplyByteRows,
  type PackedByteRows,
  sumSquaredBytes,
  toByteRow,
  unpackByteRows,
} from '../math/byte-products.ts';
import { computeWhitener } from '../math/decompositions.ts';
import { computeExponentials } from '../math/exponentials.ts';
import { multiplyFloatRows } from '../math/float-products.ts';
import { getRows, type Matrix, stackRows, transpose } from '../math/matrix.ts';
import { BYTE_ZERO, type ByteRow, type ByteVectors, takeVectors, toMatrix, type Vectors } from '../math/vectors.ts';

/** The columns of a byte vector are sampled in aligned runs of this length, which are copied as one word. */
export const COLUMN_RUN_LENGTH = 4;
const GAMMA = 0.2;
/** Above 1, so that a feature whose training rows are close together gets a narrower kernel, and still counts. */
const DISTANCE_EXPONENT = 1.5;
const RIDGE = 0.1;
/** The distances of a constant feature are only rounding error, which must not be amplified. */
const MIN_MEAN_DISTANCE = 0.02;
const BATCH_SIZE = 512;

/** Unit vectors, or zero vectors where the scale is 0. */
export interface ReducedRows extends PackedByteRows {
  readonly scales: Float64Array;
}

export interface ResidualRequest {
  readonly references: ByteVectors;
  readonly inputs: ReducedRows;
}

export interface Residuals {
  /** Of each reference, from the others. */
  readonly ofReferences: readonly number[];
  /** Of a vector that is orthogonal to every reference. */
  readonly orthogonal: number;
  readonly ofInputs: Float64Array;
}

function gatherRuns(source: Uint8Array, columns: Uint32Array, target: Uint8Array): void {
  const sourceView = new DataView(source.buffer, source.byteOffset, source.length);
  const targetView = new DataView(target.buffer, target.byteOffset, target.length);
  for (let index = 0; index < columns.length; index += COLUMN_RUN_LENGTH)
    targetView.setInt32(index, sourceView.getInt32(columns[index], true), true);
}

function gatherFloats(source: Float32Array, columns: Uint32Array, target: Float32Array): Float32Array {
  for (let index = 0; index < columns.length; index++) target[index] = source[columns[index]];
  return target;
}

/** `columns` of each of `rowIndices`, with unit norm. */
export function reduceRows(vectors: Vectors, rowIndices: readonly number[], columns: Uint32Array): ReducedRows {
  const width = roundUp(columns.length, 16);
  const packed = { bytes: new Uint8Array(rowIndices.length * width), rowCount: rowIndices.length, width };
  const values = new Float32Array(width);
  const scales = Float64Array.from(unpackByteRows(packed), (target, index) => {
    const row = vectors.rows[rowIndices[index]];
    if ('bytes' in row) {
      gatherRuns(row.bytes, columns, target.fill(BYTE_ZERO, columns.length));
    } else {
      const dense = row instanceof Float32Array ? row : toMatrix([takeVectors(vectors, [rowIndices[index]])]).data;
      target.set(toByteRow(gatherFloats(dense, columns, values)).bytes);
    }
    const squares = sumSquaredBytes(target);
    return squares && 1 / Math.sqrt(squares);
  });
  return { ...packed, scales };
}

/** Views of the rows. */
export function listReducedRows(reduced: ReducedRows): ByteRow[] {
  return unpackByteRows(reduced).map((bytes, index) => ({ bytes, scale: reduced.scales[index] }));
}

/** Cosine distances. An empty row is at distance 1 from every row, except from another empty row. */
function computeDistances(rows: readonly ByteRow[], references: ByteVectors): Matrix {
  const distances = multiplyByteRows(rows, references.rows, references.width);
  const { data, cols } = distances;
  for (let index = 0; index < data.length; index++) data[index] = Math.max(1 - data[index], 0);
  for (const row of range(rows.length))
    if (rows[row].scale === 0)
      data.set(
        references.rows.map(({ scale }) => Number(scale !== 0)),
        row * cols,
      );
  return distances;
}

/** The kernel's inverse is four times the size of the references, and quick to compute, so it is not stored. */
function createResidualModel(references: ByteVectors) {
  const referenceDistances = computeDistances(references.rows, references);
  const gamma = GAMMA / Math.max(mean(referenceDistances.data), MIN_MEAN_DISTANCE) ** DISTANCE_EXPONENT;
  const convertToKernel = (distances: Matrix) => {
    computeExponentials(distances.data, -gamma, 0, distances.data);
    return distances;
  };
  const whitener = computeWhitener(convertToKernel(referenceDistances), RIDGE);
  function convertToResiduals(distances: Matrix): number[] {
    const kernelRows = getRows(convertToKernel(distances));
    const whitened = multiplyFloatRows(kernelRows, getRows(whitener), whitener.cols, { isLowerTriangular: true });
    return getRows(whitened).map((row) => 1 - dotFloats(row, row));
  }
  return {
    ofReferences: getRows(transpose(whitener)).map((row) => 1 / dotFloats(row, row) - RIDGE),
    orthogonal: convertToResiduals(stackRows([references.rows.map(() => 1)]))[0],
    convertToResiduals,
  };
}

/** By a feature's references: a fit and every batch that is scored after it on the same thread share the model. */
const residualModels = new WeakMap<ByteVectors, ReturnType<typeof createResidualModel>>();

export function computeResiduals({ references, inputs }: ResidualRequest): Residuals {
  const model = residualModels.get(references) ?? createResidualModel(references);
  residualModels.set(references, model);
  const residuals = splitIntoChunks(listReducedRows(inputs), BATCH_SIZE).flatMap((batch) =>
    model.convertToResiduals(computeDistances(batch, references)),
  );
  return { ofReferences: model.ofReferences, orthogonal: model.orthogonal, ofInputs: Float64Array.from(residuals) };
}
