import { argMax } from '../../math/arrays.ts';
import type { Call } from '../calls.ts';

/** A worker that is decoding large photos takes about 250 MB, and the pool may take a quarter of the memory. */
const WORKERS_PER_GIGABYTE = 1;
/** For browsers without `navigator.deviceMemory`. */
const DEFAULT_GIGABYTES = 8;
const MAX_WORKER_COUNT = 12;

export function getPoolSize({
  hardwareConcurrency,
  deviceMemory = DEFAULT_GIGABYTES,
}: {
  hardwareConcurrency: number;
  deviceMemory?: number;
}): number {
  return Math.max(1, Math.min(hardwareConcurrency, Math.floor(deviceMemory * WORKERS_PER_GIGABYTE), MAX_WORKER_COUNT));
}

/** Sends each call to the least loaded of `workers`. A call's load is the length of its `inputs` array, or 1. */
export function balanceCalls(workers: readonly Call[]): Call {
  const loads = workers.map(() => 0);
  return (method, request, options) => {
    const { inputs, maxWorkerCount } = request as { inputs?: unknown; maxWorkerCount?: number };
    const load = Array.isArray(inputs) ? inputs.length : 1;
    const workerIndex = argMax(loads.slice(0, maxWorkerCount).map((workerLoad) => -workerLoad));
    loads[workerIndex] += load;
    return workers[workerIndex](method, request, options).finally(() => (loads[workerIndex] -= load));
  };
}
