import type { Backend } from './encoder.ts';
import type { GeluForm } from './tfjs-runtime.ts';
import type { Runtime } from './transformer.ts';
import { loadWasmRuntime } from './wasm-runtime.ts';
import type { Weights } from './weights.ts';

export async function loadRuntime(weights: Weights, backend: Backend, geluForm: GeluForm): Promise<Runtime> {
  if (backend === 'wasm-int8') return loadWasmRuntime(weights);
  if (!weights.hasFloats) throw new Error(`The ${backend} backend needs a model that was prepared with its floats.`);
  const { DEFAULT_DEVICE, loadTfjsRuntime } = await import('./tfjs-runtime.ts');
  const device = backend === 'webgpu' ? await (await import('./gpu-device.ts')).openGpuDevice() : DEFAULT_DEVICE;
  return loadTfjsRuntime(weights, geluForm, device);
}
