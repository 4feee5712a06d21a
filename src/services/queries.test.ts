import { strFromU8, unzipSync } from 'fflate';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { argMax, range } from '../math/arrays.ts';
import { PRESETS } from '../pipeline/presets.ts';
import { parseRecipe } from '../pipeline/recipe.ts';
import { paintImage, toPng } from '../testing/images.ts';
import { createRandom } from '../math/random.ts';
import { createInlineEngine, createTestOptions, createTestRequest, runRecipe } from '../testing/inline-engine.ts';

const CHANNELS = { blue: 2, red: 0 };
const files = new Map([['blue/0-broken.png', Uint8Array.of(0x89)]]);
const random = createRandom(1);
function addImage(path, label) {
  const drawPixel = () => range(3).map((channel) => random.below(100) + (channel === CHANNELS[label] ? 150 : 0));
  files.set(path, toPng(paintImage(32, 32, drawPixel)));
  return path;
}
const records = [
  { id: 'broken', images: ['blue/0-broken.png'], label: 'blue' },
  ...Object.keys(CHANNELS).flatMap((label) =>
    range(9).map((index) => ({
      id: `${label}-${index}`,
      images: ['front', 'back'].map((view) => addImage(`${label}/${index + 1}-${view}.png`, label)),
      label,
    })),
  ),
];
const request = createTestRequest(records);
const options = createTestOptions((path) => files.get(path));
const recipe = parseRecipe({
  ...PRESETS.classify.recipe,
  features: [{ kind: 'hsv', bins: 4 }],
  learner: { kind: 'linear-svm' },
});
const train = () => runRecipe(createInlineEngine(), request, options, { recipe });

test('exports a row for each readable record, indexed by its id and its first image', async () => {
  const blob = await createInlineEngine().exportFeatures({ ...request, kind: 'npy', run: await train() }, options);
  const entries = unzipSync(new Uint8Array(await blob.arrayBuffer()));
  const { data } = Papa.parse(strFromU8(entries['index.csv']), { header: true, skipEmptyLines: true });
  expect(data.map(({ record, path }) => [record, path])).toEqual(
    records.slice(1).map(({ id, images }) => [id, images[0]]),
  );
  expect(strFromU8(entries['features.npy'].subarray(10, 128))).toContain("'shape': (18, 64)");
});

test('finds similar records by the run’s row indices, and reuses the index of a key', async () => {
  const engine = createInlineEngine();
  const search = { ...request, key: 'colour', run: await train(), query: { like: 9, count: 8 } };
  const { order } = await engine.findSimilar(search, options);
  expect(order.toSorted()).toEqual(range(18).slice(10));
  expect((await engine.findSimilar({ ...search, run: undefined }, options)).order).toEqual(order);
});

test('names an image of the run that can no longer be read, and succeeds once it can', async () => {
  const engine = createInlineEngine();
  const search = { ...request, key: 'colour', run: await train(), query: { like: 0, count: 1 } };
  const readImages = async (paths) =>
    (await options.readImages(paths)).map((bytes, index) =>
      paths[index].startsWith('red/2') ? { path: paths[index], reason: 'Moved' } : bytes,
    );
  await expect(engine.findSimilar(search, { readImages })).rejects.toThrow('red/2-front.png can no longer be read');
  expect((await engine.findSimilar(search, options)).order).toHaveLength(1);
});

test('explains the chosen image of a record with several', async () => {
  const { model } = await train();
  const record = { id: 'mixed', images: ['red/1-front.png', 'blue/1-front.png'] };
  const explainImage = async (imageIndex) =>
    model.outputs[argMax((await createInlineEngine().explain({ model, record, imageIndex }, options)).scores)];
  expect([await explainImage(undefined), await explainImage(1)]).toEqual(['red', 'blue']);
});
