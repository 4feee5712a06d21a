// One bump allocator serves the caller and the kernels. All of it is freed at once, so no global may live on the heap.

export function allocate(byteCount: usize): usize {
  // The padding lets a kernel finish a row with a whole vector.
  return heap.alloc(byteCount + 64);
}

export function allocateZeros(byteCount: usize): usize {
  const start = allocate(byteCount);
  memory.fill(start, 0, byteCount + 64);
  return start;
}

export function releaseAll(): void {
  heap.reset();
}
