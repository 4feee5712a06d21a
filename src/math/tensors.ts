// The one module that uses tfjs. It uses the WASM backend, because the GPU backends are not deterministic.
import type * as Tf from '@tensorflow/tfjs-core';
import { type Matrix, transpose, createZeroMatrix } from './matrix.ts';

let tf: typeof Tf | undefined;

/** Node locates the binaries itself; a bundle must pass the `binaryPath` of the SIMD build. */
export async function startTensors(binaryPath?: string): Promise<void> {
  const [core, backend] = await Promise.all([import('@tensorflow/tfjs-core'), import('@tensorflow/tfjs-backend-wasm')]);
  // The app needs SIMD and has no threads, so tfjs only ever loads that one binary.
  if (binaryPath) {
    backend.setWasmPaths({
      'tfjs-backend-wasm.wasm': binaryPath,
      'tfjs-backend-wasm-simd.wasm': binaryPath,
      'tfjs-backend-wasm-threaded-simd.wasm': binaryPath,
    });
  }
  core.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  if (!(await core.setBackend('wasm'))) throw new Error('The WASM backend of tfjs failed to initialise.');
  tf = core;
}

export function multiplyMatrices(a: Matrix, b: Matrix): Matrix {
  if (!tf) throw new Error('tfjs is not initialised: await startTensors() before multiplying matrices.');
  if (a.data.length === 0 || b.data.length === 0) return createZeroMatrix(a.rows, b.cols);
  // Disposed by hand, because `tidy` walks every element of a typed array that it returns.
  const left = tf.tensor2d(a.data, [a.rows, a.cols]);
  const right = tf.tensor2d(b.data, [b.rows, b.cols]);
  const product = tf.matMul(left, right);
  const data = product.dataSync<'float32'>();
  tf.dispose([left, right, product]);
  return { rows: a.rows, cols: b.cols, data };
}

/** Computes a b'. A transposed copy is ten times faster than the transpose flag of tfjs. */
export function multiplyTransposed(a: Matrix, b: Matrix): Matrix {
  return multiplyMatrices(a, transpose(b));
}
