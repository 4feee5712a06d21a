import { expect, test } from 'vitest';
import { createRestartableStarter } from './restart-workers.ts';

test('a restart waits for the calls in progress, and spares the workers that start after it', async () => {
  const response = Promise.withResolvers();
  const { startWorker, restartWhenIdle } = createRestartableStarter(() => () => response.promise);
  const [busy, idle, later] = [new AbortController(), new AbortController(), new AbortController()];
  const listAborted = () => [busy, idle, later].map(({ signal }) => signal.aborted);
  startWorker('pool', idle);
  const result = startWorker('engine', busy)('run');
  restartWhenIdle();
  expect(listAborted()).toEqual([false, false, false]);

  response.resolve('done');
  expect(await result).toBe('done');
  await startWorker('engine', later)('run');
  expect(listAborted()).toEqual([true, true, false]);
});
