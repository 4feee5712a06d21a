// The product of one row that is mostly zeros, such as a histogram, with a matrix.

function addTerm(sums: v128, factor: v128, source: usize): v128 {
  return f32x4.add(sums, f32x4.mul(factor, v128.load(source)));
}

/** `matrix` is `depth` x `columns`, a multiple of 16. `terms` is scratch memory for `depth` pairs of numbers. */
export function multiplyMostlyZeroRow(
  row: usize,
  depth: i32,
  matrix: usize,
  columns: i32,
  terms: usize,
  out: usize,
): void {
  let end = terms;
  for (let index = 0; index < depth; index++) {
    const value = load<f32>(row + index * 4);
    store<f32>(end, value);
    store<u32>(end, matrix + index * columns * 4, 4);
    end += i32(value != 0) * 8;
  }
  for (let offset = 0; offset < columns * 4; offset += 64) {
    let first = f32x4.splat(0);
    let second = first;
    let third = first;
    let fourth = first;
    for (let term = terms; term < end; term += 8) {
      const factor = v128.load32_splat(term);
      const source = load<u32>(term, 4) + offset;
      first = addTerm(first, factor, source);
      second = addTerm(second, factor, source + 16);
      third = addTerm(third, factor, source + 32);
      fourth = addTerm(fourth, factor, source + 48);
    }
    v128.store(out + offset, first);
    v128.store(out + offset, second, 16);
    v128.store(out + offset, third, 32);
    v128.store(out + offset, fourth, 48);
  }
}
