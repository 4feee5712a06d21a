// The sums behind the intersection and chi-squared kernels. A bin that is empty in a row adds nothing, and is skipped.

/**
 * Adds to `out`, rows x columns, the sum over bins of min(x, y), or of x y / (x + y) where `harmonic`.
 * `histograms` is rows x bins. `panel` is bins x columns, and `columns` is a multiple of four.
 */
export function addHistogramKernelSums(
  histograms: usize,
  rows: i32,
  bins: i32,
  panel: usize,
  columns: i32,
  harmonic: bool,
  out: usize,
): void {
  const stride = columns * 4;
  for (let row = 0; row < rows; row++, out += stride) {
    for (let bin = 0; bin < bins; bin++, histograms += 4) {
      if (load<f32>(histograms) <= 0) continue;
      const x = v128.load32_splat(histograms);
      const panelRow = panel + bin * stride;
      for (let offset = 0; offset < stride; offset += 16) {
        const y = v128.load(panelRow + offset);
        const term = harmonic ? f32x4.div(f32x4.mul(x, y), f32x4.add(x, y)) : f32x4.pmin(x, y);
        v128.store(out + offset, f32x4.add(v128.load(out + offset), term));
      }
    }
  }
}
