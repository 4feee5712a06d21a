// PCA for descriptors, from bytes to fewer bytes. The last two encode the patch's position (Sánchez et al. 2012).
import { dot, range, roundUp, sum } from '../../math/arrays.ts';
import { multiplyByteRows } from '../../math/byte-products.ts';
import { getRows, type Matrix } from '../../math/matrix.ts';
import { computeTopEigenvectors } from '../../math/decompositions.ts';
import { acquireBufferCopy } from '../../math/buffer-pool.ts';
import { withKernels } from '../../math/simd.ts';
import { BYTE_ZERO } from '../../math/vectors.ts';
import { type Descriptors, truncateDescriptors } from '../../vision/descriptors.ts';
import { packColumns, type PackedColumns } from '../clustering/nearest-word.ts';

const MAX_POINTS = 16_000;
/** In bytes, so that three standard deviations fit on either side of the mean. */
const FIRST_AXIS_DEVIATION = 42;
/** Between 0, which keeps the axes' variances, and 1/2, which makes them equal. */
const WHITENING_EXPONENT = 0.2;
/** Of a quantised axis. Rounding then adds under 2% of noise, and the products fit 16-bit sums, which are faster. */
const AXIS_NORM = 180;

export interface Projection extends PackedColumns {
  readonly scales: Float32Array;
  /** The range of byte values that a position spans across the image. */
  readonly positionRange: number;
}

/** Of the descriptors as the kernel sees them, at seven bits: x = 2 h + 1/2. */
function computeCovariance({ values, count, depth }: Descriptors): { centre: number[]; covariance: Matrix } {
  const width = roundUp(count, 16);
  const rows = range(depth).map(() => ({ bytes: new Uint8Array(width).fill(BYTE_ZERO), scale: 2 }));
  rows.forEach(({ bytes }, dimension) => copyHalvedColumn(values, count, depth, dimension, bytes));
  // The means of 2 (h - BYTE_ZERO), which is what the rows stand for.
  const means = rows.map(({ bytes }) => (2 * (sum(bytes) - BYTE_ZERO * width)) / count);
  const products = multiplyByteRows(rows, rows, width);
  const data = products.data.map(
    (total, index) => total / count - means[Math.floor(index / depth)] * means[index % depth],
  );
  return { centre: means.map((mean) => mean + 2 * BYTE_ZERO + 0.5), covariance: { ...products, data } };
}

function copyHalvedColumn(values: Uint8Array, count: number, depth: number, column: number, target: Uint8Array): void {
  for (let row = 0; row < count; row++) target[row] = values[row * depth + column] >> 1;
}

/** `dimensions` is a multiple of 16, and the sample is in random order. */
export function fitProjection(sample: Descriptors, dimensions: number, positionWeight: number): Projection {
  const { centre, covariance } = computeCovariance(truncateDescriptors(sample, MAX_POINTS));
  const { values: variances, vectors } = computeTopEigenvectors(covariance, dimensions);
  const { depth } = sample;
  const signed = new Int8Array(dimensions * depth);
  const offsets = new Float64Array(dimensions);
  const scales = new Float32Array(dimensions);
  const maxVariance = Math.max(variances[0], 1);
  getRows(vectors).forEach((axis, index) => {
    const quantisationScale = Math.min(AXIS_NORM, 127 / Math.max(...axis.map(Math.abs)));
    const rounded = axis.map((value) => Math.round(value * quantisationScale));
    signed.set(rounded, index * depth);
    // The kernel multiplies halved descriptors, (x - 1/2) / 2.
    offsets[index] = (sum(rounded) / 2 - dot(rounded, centre)) / 2;
    scales[index] =
      ((2 * FIRST_AXIS_DEVIATION) / quantisationScale / Math.sqrt(maxVariance)) *
      (maxVariance / Math.max(variances[index], 1)) ** WHITENING_EXPONENT;
  });
  return { ...packColumns(signed, depth, offsets), scales, positionRange: 255 * positionWeight };
}

export function projectDescriptors({ values, frames, count, depth }: Descriptors, projection: Projection): Descriptors {
  const { columns, packed, offsets, scales, positionRange } = projection;
  const projected = withKernels((kernels, memory) => {
    const output = kernels.allocate(count * columns);
    kernels.projectDescriptors(
      memory.put(values),
      count,
      depth,
      memory.put(packed),
      columns,
      memory.put(offsets),
      memory.put(scales),
      output,
    );
    return acquireBufferCopy(memory.view(Uint8Array, output, count * columns));
  });
  for (let index = 0; positionRange > 0 && index < count; index++) {
    projected[(index + 1) * columns - 2] = 128 + (frames[index * 3] - 0.5) * positionRange;
    projected[(index + 1) * columns - 1] = 128 + (frames[index * 3 + 1] - 0.5) * positionRange;
  }
  return { count, depth: columns, values: projected, frames };
}
