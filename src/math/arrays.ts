export function range(count: number): number[] {
  // `Array.from` is ten times slower.
  const indices: number[] = [];
  for (let index = 0; index < count; index++) indices.push(index);
  return indices;
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += a[index] * b[index];
  return total;
}

/** For hot loops: `dot` is called with so many array types that it is megamorphic. */
export function dotFloats(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += a[index] * b[index];
  return total;
}

/** A copy of `vector` with unit length. A zero vector stays zero. */
export function normaliseVector(vector: Float32Array): Float32Array {
  const norm = Math.sqrt(dotFloats(vector, vector)) || 1;
  return vector.map((value) => value / norm);
}

/** Ties go to the lowest index. */
export function argMax(values: ArrayLike<number>): number {
  let maxIndex = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[maxIndex]) maxIndex = index;
  return maxIndex;
}

/** For hot loops, as `dotFloats` is. */
export function argMaxFloats(values: Float32Array): number {
  let maxIndex = 0;
  for (let index = 1, max = values[0]; index < values.length; index++) {
    if (values[index] > max) {
      maxIndex = index;
      max = values[index];
    }
  }
  return maxIndex;
}

export function findIndices<T>(values: ArrayLike<T>, predicate: (value: T, index: number) => unknown): number[] {
  const indices: number[] = [];
  for (let index = 0; index < values.length; index++) if (predicate(values[index], index)) indices.push(index);
  return indices;
}

export function takeElements<T>(values: ArrayLike<T>, indices: readonly number[]): T[] {
  return indices.map((index) => values[index]);
}

/** Compares element by element with `===`. */
export function areElementsIdentical<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index]);
}

export function splitIntoChunks<T>(values: readonly T[], size: number): T[][] {
  return range(Math.ceil(values.length / size)).map((chunk) => values.slice(chunk * size, (chunk + 1) * size));
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

/** Pearson's coefficient, or 0 where either side is constant. */
export function computeCorrelation(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const computeCovariance = (x: ArrayLike<number>, y: ArrayLike<number>) => dot(x, y) / x.length - mean(x) * mean(y);
  const normaliser = Math.sqrt(computeCovariance(a, a) * computeCovariance(b, b));
  return normaliser > 1e-9 ? computeCovariance(a, b) / normaliser : 0;
}
