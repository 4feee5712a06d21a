// Runs tfjs on WebGPU, in a worker whose other tensors stay on the WASM backend.
import { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { DEVICE_LOST_ERROR } from './encoder.ts';
import { requestAdapter } from './gpu-adapter.ts';
import type { Device } from './tfjs-runtime.ts';

const BACKEND_NAME = 'webgpu';
/** tfjs retains its buffers for each size of batch, so a larger one costs quadratically more memory. */
const BATCH_SIZE = 4;
const ERROR_FILTERS = ['validation', 'out-of-memory', 'internal'] as const;

let sharedDevice: Promise<Device> | undefined;

function throwDeviceLostError(cause: unknown): never {
  const reason = cause instanceof Error ? cause.message : String(cause);
  throw Object.assign(new Error(`The GPU failed (${DEVICE_LOST_ERROR}): ${reason}`, { cause }), {
    name: DEVICE_LOST_ERROR,
  });
}

/** `setBackend` takes effect at once for a backend whose factory is synchronous. */
function withGpuBackend<T>(callback: () => T): T {
  const previousBackend = tf.getBackend();
  void tf.setBackend(BACKEND_NAME);
  try {
    return callback();
  } finally {
    if (previousBackend) void tf.setBackend(previousBackend);
  }
}

async function createDevice(): Promise<Device> {
  const adapter = await requestAdapter();
  if (!adapter) throw new Error('WebGPU has no adapter.');
  const device = await adapter.requestDevice();
  const backend = new WebGPUBackend(device, adapter.info);
  // The library's own factory is asynchronous, and no backend works while it is pending.
  tf.removeBackend(BACKEND_NAME);
  tf.registerBackend(BACKEND_NAME, () => backend);
  let lossMessage: string | undefined;
  void device.lost.then(({ reason, message }) => (lossMessage = message || reason));

  async function execute<T>(submit: () => T | Promise<T>): Promise<T> {
    // Outside an error scope, a failed command only leaves zeros in its output.
    for (const filter of ERROR_FILTERS) device.pushErrorScope(filter);
    const submission = new Promise<T>((resolve) => resolve(withGpuBackend(submit)));
    const [result, ...errors] = await Promise.all([submission, ...ERROR_FILTERS.map(() => device.popErrorScope())]);
    const failure = lossMessage ?? errors.find((error) => error !== null)?.message;
    if (failure !== undefined) throw new Error(failure);
    return result;
  }
  return { batchSize: BATCH_SIZE, execute: (submit) => execute(submit).catch(throwDeviceLostError) };
}

/** A worker has one device. Once it is lost, every call on it fails with `DEVICE_LOST_ERROR`. */
export function openGpuDevice(): Promise<Device> {
  return (sharedDevice ??= createDevice().catch(throwDeviceLostError));
}
