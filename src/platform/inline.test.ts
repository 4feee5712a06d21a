import { expect, test, vi } from 'vitest';
import { createTestPlatform } from '../testing/platform.ts';

test('the sample has an image, a description and ground truth for each product, a sheet, and repeats for one seed', async () => {
  const [platform, onProgress] = [createTestPlatform(), vi.fn()];
  const sample = await platform.generateSample({ count: 20, seed: 1 }, { onProgress });
  const imagePaths = sample.files.map(({ path }) => path).filter((path) => path.endsWith('.jpg'));
  expect([sample.files.length, imagePaths.length]).toEqual([41, 20]);
  expect(new TextDecoder().decode(sample.files.at(-1).bytes)).toMatch(/^image,colour,finish\n\w+\.jpg,\w+,\n/);
  expect([...sample.groundTruth.values.keys()]).toEqual(imagePaths);
  expect(onProgress.mock.calls.map(([{ done }]) => done)).toEqual([12, 20]);
  expect(await platform.generateSample({ count: 20, seed: 1 })).toEqual(sample);
});

test('an aborted call rejects with the reason, without waiting for its callback', async () => {
  const controller = new AbortController();
  const readInputs = () => new Promise(() => controller.abort(new Error('Cancelled')));
  const request = { paths: ['a.jpg', 'a.txt'], archives: new Map() };
  const importing = createTestPlatform().files.importFiles(request, { signal: controller.signal, readInputs });
  await expect(importing).rejects.toThrow('Cancelled');
});
