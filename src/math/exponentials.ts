import { roundUp } from './arrays.ts';
import { withKernels } from './simd.ts';

/** The number of floats staged in the kernels' memory at a time. */
const CHUNK_LENGTH = 8192;

/** Writes e^(factor x) - subtrahend to `target`, which may be `values`. No exponent may be above 0. */
export function computeExponentials(
  values: Float32Array,
  factor: number,
  subtrahend: number,
  target: Float32Array,
): void {
  withKernels((kernels, memory) => {
    const address = kernels.allocate(CHUNK_LENGTH * 4);
    const staging = memory.view(Float32Array, address, CHUNK_LENGTH);
    for (let start = 0; start < values.length; start += CHUNK_LENGTH) {
      const chunk = values.subarray(start, start + CHUNK_LENGTH);
      staging.set(chunk);
      kernels.exponentiateFloats(address, roundUp(chunk.length, 2), factor, subtrahend);
      target.set(staging.subarray(0, chunk.length), start);
    }
  });
}
