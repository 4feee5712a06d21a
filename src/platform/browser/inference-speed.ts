// Estimates this machine's rate of inference before any model is there, from that of the integer matrix product.
import { range } from '../../math/arrays.ts';
import { multiplyByteRows } from '../../math/byte-products.ts';
import { BYTE_ZERO } from '../../math/vectors.ts';
import { CPU_BACKEND } from '../../pipeline/encoders.ts';
import { getPassLimits } from '../../pipeline/features/embedding-pass.ts';
import type { PretrainedModelId } from '../../pretrained/catalogue.ts';

const ROW_COUNT = 512;
const DEPTH = 2048;
/** The fastest trial counts, because a run may be using the same core. */
const TRIAL_COUNT = 10;
/** The measured time to embed one image at the default input size, in multiples of the time of one trial. */
const TRIALS_PER_IMAGE: Record<PretrainedModelId, number> = { 'dinov2-small': 10, 'siglip-base': 25 };

/** For the whole pool, on the CPU. */
export function estimateImagesPerSecond({ id, poolSize }: { id: PretrainedModelId; poolSize: number }): number {
  const rows = range(ROW_COUNT).map(() => ({ bytes: new Uint8Array(DEPTH).fill(BYTE_ZERO), scale: 1 }));
  const durations = range(TRIAL_COUNT).map(() => {
    const startTime = performance.now();
    multiplyByteRows(rows, [...rows], DEPTH);
    return performance.now() - startTime;
  });
  const workerCount = Math.min(poolSize, getPassLimits({ kind: id }, CPU_BACKEND).maxWorkerCount);
  // Some browsers round the clock to a millisecond.
  return (1000 * workerCount) / (Math.max(1, Math.min(...durations)) * TRIALS_PER_IMAGE[id]);
}
