// The inverse of a Cholesky factor, built a row at a time so that every loop runs along a row.
import { sumLanes } from '../shared/lanes';
import { allocate } from '../shared/memory';

function computeDotProduct(a: usize, b: usize, count: i32): f32 {
  let lanes = f32x4.splat(0);
  let index = 0;
  for (; index + 4 <= count; index += 4)
    lanes = f32x4.add(lanes, f32x4.mul(v128.load(a + index * 4), v128.load(b + index * 4)));
  let total = f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1);
  total += f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
  for (; index < count; index++) total += load<f32>(a + index * 4) * load<f32>(b + index * 4);
  return total;
}

function addScaled(target: usize, source: usize, factor: f32, count: i32): void {
  const factors = f32x4.splat(factor);
  let offset = 0;
  for (; offset + 16 <= count * 4; offset += 16) {
    v128.store(target + offset, f32x4.add(v128.load(target + offset), f32x4.mul(factors, v128.load(source + offset))));
  }
  for (; offset < count * 4; offset += 4)
    store<f32>(target + offset, load<f32>(target + offset) + factor * load<f32>(source + offset));
}

function addProduct(sums: v128, factors: v128, source: usize): v128 {
  return f32x4.add(sums, f32x4.mul(factors, v128.load(source)));
}

/** Writes the dot products of `source` with four consecutive `rows`, over `count` floats, a multiple of 4. */
function multiplyFourRows(rows: usize, stride: i32, source: usize, count: i32, out: usize): void {
  let first = f32x4.splat(0);
  let second = first;
  let third = first;
  let fourth = first;
  for (let offset = 0; offset < count * 4; offset += 16) {
    const values = v128.load(source + offset);
    first = addProduct(first, values, rows + offset);
    second = addProduct(second, values, rows + stride + offset);
    third = addProduct(third, values, rows + stride * 2 + offset);
    fourth = addProduct(fourth, values, rows + stride * 3 + offset);
  }
  v128.store(out, f32x4(sumLanes(first), sumLanes(second), sumLanes(third), sumLanes(fourth)));
}

/** target += the sum of four consecutive `rows`, each times its lane of `factors`. */
function addFourRows(rows: usize, stride: i32, factors: usize, count: i32, target: usize): void {
  const first = v128.load32_splat(factors);
  const second = v128.load32_splat(factors, 4);
  const third = v128.load32_splat(factors, 8);
  const fourth = v128.load32_splat(factors, 12);
  for (let offset = 0; offset < count * 4; offset += 16) {
    let sums = addProduct(v128.load(target + offset), first, rows + offset);
    sums = addProduct(sums, second, rows + stride + offset);
    sums = addProduct(sums, third, rows + stride * 2 + offset);
    v128.store(target + offset, addProduct(sums, fourth, rows + stride * 3 + offset));
  }
}

/** Writes the lower triangular R with R (matrix + ridge I) R' = I over `out`, which must hold zeros. */
export function invertCholesky(matrix: usize, size: i32, ridge: f32, out: usize): void {
  const stride = size * 4;
  const factor = allocate(stride);
  for (let row = 0; row < size; row++) {
    const source = matrix + row * stride;
    const target = out + row * stride;
    // Four rows of R at a time, which serve twice while they are in the CPU cache. R is zero above its diagonal.
    const blockedCount = row & ~3;
    for (let k = 0; k < blockedCount; k += 4) {
      multiplyFourRows(out + k * stride, stride, source, k + 4, factor + k * 4);
      addFourRows(out + k * stride, stride, factor + k * 4, k + 4, target);
    }
    for (let k = blockedCount; k < row; k++) {
      const product = computeDotProduct(out + k * stride, source, k + 1);
      store<f32>(factor + k * 4, product);
      addScaled(target, out + k * stride, product, k + 1);
    }
    // The Schur complement is non-negative except for rounding error.
    const scale: f32 =
      1 / sqrt<f32>(max<f32>(load<f32>(source + row * 4) - computeDotProduct(factor, factor, row) + ridge, ridge));
    for (let k = 0; k < row; k++) store<f32>(target + k * 4, -scale * load<f32>(target + k * 4));
    store<f32>(target + row * 4, scale);
  }
}
