// Loads the WebAssembly kernels and scopes allocations in their memory to a call.
import { instantiate } from './kernels/build/plain.js';

type Kernels = Awaited<ReturnType<typeof instantiate>>;
type NumberArray = Uint8Array | Uint8ClampedArray | Int8Array | Int32Array | Uint32Array | Float32Array | Float64Array;
type ArrayType<T> = new (buffer: ArrayBuffer, offset: number, length: number) => T;

interface KernelMemory {
  /** Copies an array in and returns its address. With `byteLength`, pads it with zeros to that size. */
  put(array: NumberArray, byteLength?: number): number;
  /** A view of the kernels' memory, valid until the next allocation. Call `slice` to retain the data. */
  view<T extends NumberArray>(type: ArrayType<T>, address: number, length: number): T;
}

let loaded: { readonly kernels: Kernels; readonly memory: KernelMemory } | undefined;
let callDepth = 0;

export async function startKernels(binary: BufferSource): Promise<void> {
  const kernels = await instantiate(await WebAssembly.compile(binary), {});
  const memory: KernelMemory = {
    put(array, byteLength = array.byteLength) {
      const address = kernels.allocate(byteLength);
      const target = memory.view(Uint8Array, address, byteLength);
      target.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
      target.fill(0, array.byteLength);
      return address;
    },
    view: (type, address, length) => new type(kernels.memory.buffer, address, length),
  };
  loaded = { kernels, memory };
}

/** Calls `callback` with the kernels. Its allocations are freed when the outermost call returns. */
export function withKernels<T>(callback: (kernels: Kernels, memory: KernelMemory) => T): T {
  if (!loaded)
    throw new Error('The SIMD kernels are not initialised: await startKernels() before calling withKernels().');
  const { kernels, memory } = loaded;
  callDepth++;
  try {
    return callback(kernels, memory);
  } finally {
    if (--callDepth === 0) kernels.releaseAll();
  }
}
