import { range } from './arrays.ts';

/** Row-major. */
export interface Matrix {
  readonly rows: number;
  readonly cols: number;
  readonly data: Float32Array;
}

export function createZeroMatrix(rows: number, cols: number): Matrix {
  return { rows, cols, data: new Float32Array(rows * cols) };
}

export function stackRows(rows: readonly ArrayLike<number>[], cols = rows[0]?.length ?? 0): Matrix {
  const matrix = createZeroMatrix(rows.length, cols);
  rows.forEach((row, index) => matrix.data.set(row, index * cols));
  return matrix;
}

/** A view: writing to it changes the matrix. */
export function getRow({ cols, data }: Matrix, row: number): Float32Array {
  return data.subarray(row * cols, (row + 1) * cols);
}

export function getRows(matrix: Matrix): Float32Array[] {
  return range(matrix.rows).map((row) => getRow(matrix, row));
}

export function getColumn({ rows, cols, data }: Matrix, column: number): Float32Array {
  const values = new Float32Array(rows);
  for (let row = 0; row < rows; row++) values[row] = data[row * cols + column];
  return values;
}

export function takeRows(matrix: Matrix, rows: readonly number[]): Matrix {
  return stackRows(
    rows.map((row) => getRow(matrix, row)),
    matrix.cols,
  );
}

/** The inverse of `takeRows`: writes the rows of `source` into `target`. */
export function putRows(target: Matrix, rows: readonly number[], source: Matrix): void {
  rows.forEach((row, index) => target.data.set(getRow(source, index), row * target.cols));
}

/** `target`'s rows are `stride` floats apart. */
export function transposeInto(target: Float32Array, stride: number, { rows, cols, data }: Matrix): void {
  // In bands of rows, so that each cache line of `target` is filled at once.
  for (let start = 0; start < rows; start += 16) {
    const end = Math.min(start + 16, rows);
    for (let col = 0; col < cols; col++)
      for (let row = start; row < end; row++) target[col * stride + row] = data[row * cols + col];
  }
}

export function transpose(matrix: Matrix): Matrix {
  const result = createZeroMatrix(matrix.cols, matrix.rows);
  transposeInto(result.data, matrix.rows, matrix);
  return result;
}

/** In place: copies each entry below the diagonal of a square matrix to its transposed position. */
export function mirrorLowerTriangle(matrix: Matrix): Matrix {
  const { rows, data } = matrix;
  // In bands of rows, so that each cache line is filled at once.
  for (let start = 0; start < rows; start += 16) {
    const end = Math.min(start + 16, rows);
    for (let col = 0; col < end; col++)
      for (let row = Math.max(start, col + 1); row < end; row++) data[col * rows + row] = data[row * rows + col];
  }
  return matrix;
}
