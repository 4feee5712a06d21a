import { readFile } from 'node:fs/promises';
import { startKernels } from '../math/simd.ts';
import { startTensors } from '../math/tensors.ts';

export async function startKernelBuild(build: 'plain' | 'relaxed'): Promise<void> {
  await startKernels(await readFile(new URL(`../math/kernels/build/${build}.wasm`, import.meta.url)));
}

/** Initialises the kernels and tfjs in Node, as a worker does on start-up. */
export async function startMath(): Promise<void> {
  await Promise.all([startKernelBuild('plain'), startTensors()]);
}
