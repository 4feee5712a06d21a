import { expect, test } from 'vitest';
import { createCache } from './cache.ts';

const LARGE_BYTES = 200e6;

test.each([
  { name: 'a small run', projectId: 'a', byteCount: 1e6, isRetained: true },
  { name: 'another large run', projectId: 'a', byteCount: LARGE_BYTES, isRetained: false },
  { name: 'a run in another project', projectId: 'b', byteCount: 1e6, isRetained: false },
])('after $name, a large run’s values are in memory: $isRetained', async ({ projectId, byteCount, isRetained }) => {
  const cache = createCache();
  const openCall = (id) => cache.open(id, String);
  for (const [id, key, length] of [
    ['a', 'first', LARGE_BYTES],
    [projectId, 'second', byteCount],
  ]) {
    const run = openCall(id);
    run.put(key, new Uint8Array(length));
    run.close(true);
  }
  expect((await openCall('a').get('first')) !== undefined).toBe(isRetained);
  expect((await openCall(projectId).get('second')).length).toBe(byteCount);
});
