// New memory costs a page fault every 4 kB, which rivals the arithmetic on it, so per-image buffers are pooled.

const MAX_POOLED_BYTES = 32e6;
/** Sizes are rounded up to one of four classes per power of two, so that images of similar size share buffers. */
const SIZE_CLASS_BITS = 2;

const acquiredBuffers = new WeakSet<ArrayBufferLike>();
const freeLists = new Map<number, ArrayBuffer[]>();
let pooledBytes = 0;

/** The contents are uninitialised. Calling `releaseBuffer` is optional. */
export function acquireBuffer(length: number): Uint8Array<ArrayBuffer> {
  const step = 2 ** Math.max(31 - Math.clz32(length) - SIZE_CLASS_BITS, 4);
  const size = Math.ceil(length / step) * step;
  const pooledBuffer = freeLists.get(size)?.pop();
  if (pooledBuffer) pooledBytes -= size;
  const buffer = pooledBuffer ?? new ArrayBuffer(size);
  acquiredBuffers.add(buffer);
  return new Uint8Array(buffer, 0, length);
}

export function acquireBufferCopy(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const copy = acquireBuffer(bytes.length);
  copy.set(bytes);
  return copy;
}

/** Shares the buffer, which can be released through either view. */
export function viewAsFloats({ buffer, length }: Uint8Array<ArrayBuffer>): Float32Array {
  return new Float32Array(buffer, 0, length / 4);
}

/** The buffer must not be read afterwards. Buffers that are not from `acquireBuffer` are ignored. */
export function releaseBuffer({ buffer }: ArrayBufferView): void {
  const size = buffer.byteLength;
  if (!acquiredBuffers.delete(buffer) || size > MAX_POOLED_BYTES) return;
  if (pooledBytes + size > MAX_POOLED_BYTES) {
    freeLists.clear();
    pooledBytes = 0;
  }
  const freeList = freeLists.get(size) ?? [];
  freeList.push(buffer as ArrayBuffer);
  freeLists.set(size, freeList);
  pooledBytes += size;
}

/** Frees `buffer` immediately. The garbage collector would first accumulate hundreds of megabytes of new pages. */
export function detachBuffer(buffer: ArrayBufferLike | undefined): void {
  if (buffer instanceof ArrayBuffer) buffer.transfer(0);
}
