/** Estimates the serialised size of `value`. A typed array counts its whole buffer, and a shared buffer counts once. */
export function estimateByteSize(value: unknown, countedBuffers = new Set<ArrayBufferLike>()): number {
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null) return 8;
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) {
    const buffer = ArrayBuffer.isView(value) ? value.buffer : value;
    if (countedBuffers.has(buffer)) return 8;
    countedBuffers.add(buffer);
    return buffer.byteLength;
  }
  let byteCount = 8;
  for (const child of Symbol.iterator in value ? (value as Iterable<unknown>) : Object.values(value)) {
    byteCount += estimateByteSize(child, countedBuffers);
  }
  return byteCount;
}
