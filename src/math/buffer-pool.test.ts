import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { acquireBuffer, releaseBuffer } from './buffer-pool.ts';

test('acquireBuffer never returns a buffer that is in use, even after a double release', async () => {
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(300), fc.boolean())), (requests) => {
      const heldBuffers = requests.flatMap(([length, isReleased]) => {
        const bytes = acquireBuffer(length);
        expect(bytes).toHaveLength(length);
        if (isReleased) [bytes, bytes].forEach(releaseBuffer);
        return isReleased ? [] : [bytes.buffer];
      });
      expect(new Set(heldBuffers).size).toBe(heldBuffers.length);
    }),
  );
});

test('reuses a released buffer, and never one that it did not allocate', () => {
  const [foreign, acquired] = [new Uint8Array(4096), acquireBuffer(4096)];
  [acquired, foreign].forEach(releaseBuffer);
  expect(acquireBuffer(4000).buffer).toBe(acquired.buffer);
});
