import { afterEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { range } from '../math/arrays.ts';
import { EXTRACTORS } from '../pipeline/extractors/registry.ts';
import { PRESETS } from '../pipeline/presets.ts';
import { paintImage, toPng } from '../testing/images.ts';
import { createInlineEngine, createTestOptions, createTestRequest, runRecipe } from '../testing/inline-engine.ts';
import { TRANSFORMER_IDLE_TIMEOUT_MS } from './pool.ts';

const records = range(100).map((level) => ({ id: `${100 + level}`, label: level < 50 ? 'dark' : 'light' }));
const options = createTestOptions((path) => toPng(paintImage(8, 8, () => Number(path) + (path < '150' ? -100 : 50))));
const recipe = { ...PRESETS['scenes-bow'].recipe, features: [{ kind: 'brightness' }] };

afterEach(() => void vi.useRealTimers());

/** An extractor like a pretrained model: each load waits until the test settles it. */
function createHarness() {
  const loads = [];
  const batchSizes = [];
  const dispose = vi.fn(async () => undefined);
  const brightness = {
    settings: z.object({ kind: z.literal('brightness') }),
    input: 'image',
    async load(_settings, _state, signal) {
      const load = { ...Promise.withResolvers(), signal };
      loads.push(load);
      await load.promise;
      async function transform(inputs) {
        batchSizes.push(inputs.length);
        return inputs.map(({ image }) => Float32Array.of(image.rgba[0] / 255, 1 - image.rgba[0] / 255));
      }
      return { batchSize: 8, transform, dispose };
    },
  };
  const engine = createInlineEngine({ registry: [...EXTRACTORS, brightness] });
  return {
    loads,
    batchSizes,
    dispose,
    run: (signal) => runRecipe(engine, createTestRequest(records), { ...options, signal }, { recipe }),
    async waitForLoad(loadIndex) {
      await vi.waitUntil(() => loads[loadIndex], { timeout: 30_000 });
      return loads[loadIndex];
    },
  };
}

test('an added extractor is loaded once, transforms batches, and is disposed when it is idle', async () => {
  vi.useFakeTimers();
  const { run, waitForLoad, loads, batchSizes, dispose } = createHarness();
  const running = run();
  const load = await waitForLoad(0);
  await vi.advanceTimersByTimeAsync(10 * TRANSFORMER_IDLE_TIMEOUT_MS);
  load.resolve();
  const { result, model, records: runRecords } = await running;
  const predictedLabels = result.evaluated.map((row) => model.outputs[result.variants[0].predicted[row]]);
  expect(predictedLabels).toEqual(result.evaluated.map((row) => runRecords[row].label));
  expect(loads).toHaveLength(1);
  expect(Math.max(...batchSizes)).toBe(8);
  expect(dispose).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(TRANSFORMER_IDLE_TIMEOUT_MS);
  expect(dispose).toHaveBeenCalledOnce();
});

test('a failed load fails the run with its cause, and the next run loads again', async () => {
  const { run, waitForLoad } = createHarness();
  const failing = run();
  (await waitForLoad(0)).reject(new Error('HTTP 500 for weights.bin.'));
  await expect(failing).rejects.toThrow('HTTP 500 for weights.bin.');
  const retrying = run();
  (await waitForLoad(1)).resolve();
  expect(await retrying).toMatchObject({ skipped: [], records: { length: 100 } });
});

test('aborting rejects without waiting for the load, which is aborted and then disposed', async () => {
  const { run, waitForLoad, dispose } = createHarness();
  const controller = new AbortController();
  const aborting = run(controller.signal);
  const load = await waitForLoad(0);
  controller.abort(new Error('Cancelled.'));
  await expect(aborting).rejects.toThrow('Cancelled.');
  expect(load.signal.aborted).toBe(true);
  load.resolve();
  await expect.poll(() => dispose.mock.calls.length).toBe(1);
  const retrying = run();
  (await waitForLoad(1)).resolve();
  expect((await retrying).records).toHaveLength(100);
});
