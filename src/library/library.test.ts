import { join } from 'node:path';
import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { createTemporaryDirectory } from '../testing/temporary-directory.ts';
import { createStripeDirectory, createTextFile, drawStripeFile } from '../testing/workspace.ts';
import { openModel, openWorkspace } from './node.ts';

const NEW_IMAGES = range(6).map((index) => drawStripeFile(`${index}.png`, 100 + index, index < 4, 'red'));

test('a model predicts each input alone as it does in a batch, and a project keeps it', async () => {
  const directory = createTemporaryDirectory(createStripeDirectory());
  const workspace = await openWorkspace(join(directory, 'stripes'), { terms: ['red', 'blue'] });
  const stages = new Set();
  const results = await workspace.run({ onProgress: ({ stage }) => stages.add(stage) });
  expect(results.items).toHaveLength(40);
  expect(stages).toContain('Describing images');

  const model = await openModel(await workspace.exportModel());
  const inputs = [...NEW_IMAGES, createTextFile('bad.png', 'text'), join(directory, 'absent.png')];
  const predictions = await model.predict(inputs);
  expect(predictions.slice(3, 5).map(({ label }) => label)).toEqual(['vertical', 'horizontal']);
  expect(predictions[0].terms.red).toBeGreaterThan(predictions[0].terms.blue);
  expect(predictions.slice(-2)).toEqual([
    { path: 'bad.png', reason: expect.stringContaining('not a JPEG') },
    { path: inputs.at(-1), reason: expect.stringContaining('ENOENT') },
  ]);
  expect((await Promise.all(inputs.map((input) => model.predict([input])))).flat()).toEqual(predictions);
  expect(await (await openModel(await workspace.exportProject())).predict(inputs)).toEqual(predictions);
});

test('fill exports the sheet, and its model predicts independently of the batch', async () => {
  const getDirection = (index) => (index % 2 ? 'across' : 'down');
  const images = range(80).map((index) => drawStripeFile(`${index}.png`, index, index % 2 === 0, 'red'));
  const rows = images.map(({ path }, index) => `${path},${index < 70 ? getDirection(index) : ''}`);
  const sheet = createTextFile('sheet.csv', ['photo,direction', ...rows].join('\n'));
  const workspace = await openWorkspace([sheet, ...images], { recipe: 'fill', precision: 0.8 });
  await expect(workspace.exportSheet()).rejects.toThrow('no sheet to export');
  await workspace.run();
  expect(await (await workspace.exportSheet({ addsSourceColumns: false })).text()).toContain('79.png,across');

  const model = await openModel(await workspace.exportModel());
  const predictions = await model.predict(NEW_IMAGES);
  expect(predictions[0]).toMatchObject({ label: 'down', columns: { direction: { label: 'down' } } });
  expect(await model.predict(NEW_IMAGES.slice(5))).toEqual(predictions.slice(5));
});

test('aborting a run rejects it with the reason', async () => {
  const workspace = await openWorkspace(createStripeDirectory(), { recipe: 'classify' });
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort(new Error('Stopped')) };
  await expect(workspace.run(options)).rejects.toThrow('Stopped');
  await expect(workspace.exportModel()).rejects.toThrow('no model to export');
});

test.each([
  [{ recipe: 'clasify' }, 'Unknown recipe "clasify"'],
  [{ recipe: { id: 'classify', sead: 2 } }, 'unknown setting "sead"'],
  [{ recipe: 'classify', terms: ['red'] }, 'takes no terms'],
  [{ precision: 90 }, 'Precision: 90'],
  [{ pretrained: ['resnet'] }, 'Unknown pretrained model "resnet"'],
  [{ labelColumn: 'type' }, 'has no table'],
])('openWorkspace rejects %j', async (options, message) => {
  await expect(openWorkspace(NEW_IMAGES, options)).rejects.toThrow(message);
});
