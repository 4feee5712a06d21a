// Loads the WebAssembly that a worker computes with. A failure has the worker replaced.
import tensorsUrl from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url';
import { range } from '../../math/arrays.ts';
import { multiplyByteRows } from '../../math/byte-products.ts';
import plainUrl from '../../math/kernels/build/plain.wasm?url';
import relaxedUrl from '../../math/kernels/build/relaxed.wasm?url';
import { startKernels } from '../../math/simd.ts';
import { startTensors } from '../../math/tensors.ts';
import { BYTE_ZERO } from '../../math/vectors.ts';
import { reportFailure, reportStartError } from './worker-scope.ts';

const WASM_SIGNATURE = '\0asm';

async function fetchWasm(url: string): Promise<ArrayBuffer> {
  try {
    const response = await fetch(url);
    if (!response.ok) return await reportFailure({ url, reason: `HTTP ${response.status}` });
    const binary = await response.arrayBuffer();
    if (new TextDecoder().decode(binary.slice(0, WASM_SIGNATURE.length)) === WASM_SIGNATURE) return binary;
    return await reportFailure({ url, reason: `HTTP ${response.status}, but the content is not WebAssembly` });
  } catch {
    return reportFailure({ url, reason: 'request failed' });
  }
}

/** Early versions of V8 accept the relaxed dot product and compile it wrongly. */
function isDotProductCorrect(): boolean {
  const rows = range(8).map((row) => ({ bytes: new Uint8Array(16).fill(BYTE_ZERO + row - 3), scale: 1 }));
  return multiplyByteRows(rows, rows, 16).data.every(
    (product, index) => product === 16 * ((index >> 3) - 3) * ((index & 7) - 3),
  );
}

/** A browser without relaxed SIMD refuses to compile that build. The two builds give the same results. */
export async function startBestKernels(): Promise<void> {
  const isRelaxedSupported = await startKernels(await fetchWasm(relaxedUrl)).then(isDotProductCorrect, () => false);
  if (!isRelaxedSupported) await startKernels(await fetchWasm(plainUrl)).catch(reportStartError);
}

/** Fetches the binary itself, because tfjs reports a failed request as a compile error. */
export async function startTensorBackend(): Promise<void> {
  const url = URL.createObjectURL(new Blob([await fetchWasm(tensorsUrl)], { type: 'application/wasm' }));
  await startTensors(url).catch(reportStartError);
  URL.revokeObjectURL(url);
}
