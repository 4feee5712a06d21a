// Dot products that are computed once for rows that repeat: variants share a photo or a title, and a correction changes
// few of the training rows. Rows are compared by identity.
import { range } from '../../math/arrays.ts';
import { createZeroMatrix, getRow, type Matrix, takeRows } from '../../math/matrix.ts';
import { computeDotProducts } from '../../math/products.ts';
import { type Row, takeVectors, type Vectors } from '../../math/vectors.ts';

export interface Gram {
  /** Each distinct row's index in `products`. */
  readonly positions: ReadonlyMap<Row, number>;
  readonly products: Matrix;
}

/** The index of each distinct key's first occurrence, and for each of `keys` its position in that list. */
export function findDistinct<Key>(keys: readonly Key[]) {
  const positionsByKey = new Map<Key, number>();
  const firstIndices: number[] = [];
  const positions = keys.map((key, index) => {
    const position = positionsByKey.get(key) ?? firstIndices.push(index) - 1;
    positionsByKey.set(key, position);
    return position;
  });
  return { firstIndices, positions, positionsByKey };
}

/** Calls `transform`, which returns a row for each of its rows, with the distinct rows of `vectors` only. */
export function transformDistinctRows(vectors: Vectors, transform: (distinct: Vectors) => Matrix): Matrix {
  const { firstIndices, positions } = findDistinct<Row>(vectors.rows);
  const result = transform(takeVectors(vectors, firstIndices));
  return firstIndices.length === positions.length ? result : takeRows(result, positions);
}

function gatherEntries(target: Float32Array, source: Float32Array, indices: Int32Array): void {
  for (let index = 0; index < indices.length; index++) if (indices[index] >= 0) target[index] = source[indices[index]];
}

/** A new matrix of the products of `rows` with each other. A row that `gram` lacks has zeros. */
export function expandGram({ positions, products }: Gram, rows: readonly Row[]): Matrix {
  const indices = Int32Array.from(rows, (row) => positions.get(row) ?? -1);
  const result = createZeroMatrix(rows.length, rows.length);
  indices.forEach((position, rowIndex) => {
    if (position >= 0) gatherEntries(getRow(result, rowIndex), getRow(products, position), indices);
  });
  return result;
}

/** Takes from `previous` the products that it has. */
export function computeGram(vectors: Vectors, previous?: Gram): Gram {
  const { firstIndices, positionsByKey: positions } = findDistinct<Row>(vectors.rows);
  const distinct = takeVectors(vectors, firstIndices);
  const { length } = firstIndices;
  const newIndices = range(length).filter((index) => !previous?.positions.has(distinct.rows[index]));
  if (!previous || newIndices.length > length / 2)
    return { positions, products: computeDotProducts([distinct], [distinct]) };
  const products = expandGram(previous, distinct.rows);
  if (newIndices.length === 0) return { positions, products };
  const { data } = computeDotProducts([distinct], [takeVectors(distinct, newIndices)]);
  newIndices.forEach((a, column) => {
    for (let b = 0; b < length; b++)
      products.data[a * length + b] = products.data[b * length + a] = data[b * newIndices.length + column];
  });
  return { positions, products };
}

/** For hot loops: `mean` is called with so many array types that it is megamorphic. */
export function computeFloatMean(values: Float32Array): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total / values.length;
}
