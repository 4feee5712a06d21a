// A linear layer on 16-bit integers, for the pixels. In seven bits, a patch's brightness would hide its texture.
import { addScaled, sumLanes } from '../../math/kernels/shared/lanes';
import { convertToWords, multiplyWords, packColumn } from './internal/word-product';

/** A row with this norm fits in 16 bits, and the dot product of two in 32. */
const MAX_NORM: f32 = 32000;

function computeFactor(rows: usize, rowCount: i32, width: i32): f32 {
  let maxSquaredNorm: f32 = 1e-20;
  for (let row = 0; row < rowCount; row++) {
    let sums = f32x4.splat(0);
    for (const end = rows + width * 4; rows < end; rows += 16)
      sums = f32x4.add(sums, f32x4.mul(v128.load(rows), v128.load(rows)));
    maxSquaredNorm = max(maxSquaredNorm, sumLanes(sums));
  }
  return MAX_NORM / sqrt(maxSquaredNorm);
}

/** Copies a row to `target`, followed by zeros up to a multiple of eight floats. */
function padRow(row: usize, width: i32, target: usize): usize {
  memory.copy(target, row, width * 4);
  memory.fill(target + width * 4, 0, (-width & 7) * 4);
  return target;
}

export function getProjectionScratchBytes(width: i32, outputCount: i32): i32 {
  return ((width + 7) & ~7) * (4 + 4 * 2 + outputCount * 2);
}

/** out = rows x weights' + bias, with float weights. `out` holds a multiple of four rows. */
export function projectPatches(
  rows: usize,
  rowCount: i32,
  width: i32,
  weights: usize,
  bias: usize,
  outputCount: i32,
  scratch: usize,
  out: usize,
): void {
  const depth = (width + 7) & ~7;
  const tile = scratch + depth * 4;
  const panels = tile + 4 * depth * 2;
  const stride = outputCount * 4;
  const rowFactor = computeFactor(rows, rowCount, width);
  const weightFactor = computeFactor(weights, outputCount, width);
  for (let output = 0; output < outputCount; output++) {
    packColumn(padRow(weights + output * width * 4, width, scratch), depth, weightFactor, output, panels);
  }
  for (let row = 0; row < rowCount; row += 4) {
    for (let index = 0; index < min(4, rowCount - row); index++) {
      convertToWords(
        padRow(rows + (row + index) * width * 4, width, scratch),
        depth,
        rowFactor,
        tile + index * depth * 2,
      );
    }
    multiplyWords(tile, depth, panels, outputCount, 1 / rowFactor / weightFactor, out + row * stride, stride);
  }
  for (let row = 0; row < rowCount; row++) addScaled(out + row * stride, bias, 1, outputCount);
}
