import { withKernels } from '../../math/simd.ts';
import type { CellGrid } from './cells.ts';

type Kernels = Parameters<Parameters<typeof withKernels>[0]>[0];

/** Copies the grid and `depth` to the kernels' memory, and returns the `binCount` floats that `accumulate` writes. */
export function computeHistogram(
  { planes }: CellGrid,
  depth: Uint8Array,
  binCount: number,
  accumulate: (kernels: Kernels, planesAddress: number, depthAddress: number, outAddress: number) => void,
): Float32Array {
  return withKernels((kernels, memory) => {
    const out = kernels.allocate(binCount * 4);
    accumulate(kernels, memory.put(planes), memory.put(depth, depth.length + 4), out);
    return memory.view(Float32Array, out, binCount).slice();
  });
}

/** L1-normalises and takes square roots in place, giving Hellinger distances. The result has L2 `norm`, or is all 0. */
export function normaliseHellinger(histogram: Float32Array, norm = 1): Float32Array {
  let total = 0;
  for (let bin = 0; bin < histogram.length; bin++) total += histogram[bin];
  for (let bin = 0; bin < histogram.length; bin++) histogram[bin] = norm * Math.sqrt(histogram[bin] / (total || 1));
  return histogram;
}
