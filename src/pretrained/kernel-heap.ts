// An instance of the transformer kernels with a memory of its own, which is freed when the instance is unreachable.
import { roundUp } from '../math/arrays.ts';
import { plain, relaxed } from './kernels/build/binaries.ts';
import { instantiate } from './kernels/build/plain.js';

export type KernelBuild = 'plain' | 'relaxed';

export interface KernelHeap {
  readonly kernels: Awaited<ReturnType<typeof instantiate>>;
  /** Returns the address of uninitialised memory. */
  allocate(byteCount: number): number;
  /** Copies an array in and returns its address. */
  put(array: ArrayBufferView): number;
  /** Views are valid until the next allocation. */
  viewBytes(address: number, length: number): Uint8Array<ArrayBuffer>;
  viewFloats(address: number, length: number): Float32Array<ArrayBuffer>;
  /** Calls `callback`, then frees what it allocated. */
  withScope<T>(callback: () => T): T;
}

const PAGE_BYTES = 65_536;
const CACHE_LINE_BYTES = 64;
/** Each growth may trigger a garbage collection. Untouched pages cost no memory. */
const MIN_GROWTH_FACTOR = 1.5;
/** The Hadamard transform's size, to which the rows of a linear layer are padded. */
export const DEPTH_MULTIPLE = 128;

async function instantiateHeap(build: KernelBuild): Promise<KernelHeap> {
  const binary = Uint8Array.from(atob({ plain, relaxed }[build]), (character) => character.charCodeAt(0));
  const kernels = await instantiate(await WebAssembly.compile(binary), {});
  const { memory } = kernels;
  let top = memory.buffer.byteLength;
  const heap: KernelHeap = {
    kernels,
    allocate(byteCount) {
      const address = top;
      top += roundUp(byteCount, CACHE_LINE_BYTES);
      const size = memory.buffer.byteLength;
      if (top > size) memory.grow(Math.ceil((Math.max(top, size * MIN_GROWTH_FACTOR) - size) / PAGE_BYTES));
      return address;
    },
    put({ buffer, byteOffset, byteLength }) {
      const address = heap.allocate(byteLength);
      heap.viewBytes(address, byteLength).set(new Uint8Array(buffer, byteOffset, byteLength));
      return address;
    },
    viewBytes: (address, length) => new Uint8Array(memory.buffer, address, length),
    viewFloats: (address, length) => new Float32Array(memory.buffer, address, length),
    withScope(callback) {
      const initialTop = top;
      try {
        return callback();
      } finally {
        top = initialTop;
      }
    },
  };
  return heap;
}

/** Early versions of V8 accept the relaxed dot product and compile it wrongly. */
function isProductCorrect(heap: KernelHeap): boolean {
  const [size, depth] = [8, DEPTH_MULTIPLE];
  const values = new Float32Array(size * depth);
  for (let row = 0; row < size; row++) values[row * depth + row] = row + size;
  return heap.withScope(() => {
    const { kernels } = heap;
    const [rows, bias] = [heap.put(values), heap.put(new Float32Array(size))];
    const [scratch, packed, tiles, steps, out] = Array.from({ length: 5 }, () => heap.allocate(values.byteLength));
    kernels.packWeights(rows, size, depth, depth, scratch, packed);
    kernels.quantiseRows(rows, size, depth, depth, scratch, tiles, steps);
    kernels.multiplyPacked(tiles, steps, size, depth, packed, bias, size, out);
    return heap.viewFloats(out + size * 4, size * size).every((product, index) => {
      const [row, column] = [Math.floor(index / size), index % size];
      return Math.abs(product / ((row + size) * (column + size)) - Number(row === column)) < 0.05;
    });
  });
}

/** By default, uses relaxed SIMD where it works. The two builds give the same results. */
export async function createKernelHeap(build?: KernelBuild): Promise<KernelHeap> {
  if (build) return instantiateHeap(build);
  const heap = await instantiateHeap('relaxed').catch(() => undefined);
  return heap && isProductCorrect(heap) ? heap : instantiateHeap('plain');
}
