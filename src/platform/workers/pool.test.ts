import { expect, test } from 'vitest';
import { balanceCalls, getPoolSize } from './pool.ts';

test.each([
  [2, 32, 2],
  [16, 8, 8],
  [16, undefined, 8],
  [8, 0.5, 1],
  [64, 32, 12],
])('%d cores and %s GB get %d workers', (hardwareConcurrency, deviceMemory, expectedSize) => {
  expect(getPoolSize({ hardwareConcurrency, deviceMemory })).toBe(expectedSize);
});

test('a call goes to the worker with the fewest inputs in flight', async () => {
  const calls = [];
  const createWorker = (workerIndex) => () => new Promise((resolve, reject) => calls.push({ workerIndex, reject }));
  const call = balanceCalls([createWorker(0), createWorker(1)]);
  const first = call('extract', { inputs: [1, 2, 3] });
  for (const inputs of [[1], { bytes: 1 }]) void call('extract', { inputs });
  calls[0].reject(new Error('failed'));
  await expect(first).rejects.toThrow('failed');
  void call('extract', { inputs: [1] });
  expect(calls.map(({ workerIndex }) => workerIndex)).toEqual([0, 1, 1, 0]);
});
