// German text through the whole product.
import { expect, test, vi } from 'vitest';
import { NO_ANNOTATIONS } from '../dataset/annotations.ts';
import { range } from '../math/arrays.ts';
import { parseQuery } from '../pipeline/explore/query.ts';
import { createColumnView } from '../pipeline/fill/cells.ts';
import { PRESETS } from '../pipeline/presets.ts';
import { readSavedFile, writeModelFile } from '../storage/files/saved-files.ts';
import { createTestPlatform } from '../testing/platform.ts';
import { createTextFile, drawStripeFile } from '../testing/workspace.ts';
import { countPositives } from '../text/weak-labels.ts';
import { createScope } from './explore/scope.ts';
import { searchScope } from './explore/search.ts';
import { filterRecords } from './facets.ts';
import { openWorkspace } from './workspace.ts';

const GERMAN = { version: 2, languages: ['de'], minorLanguages: [] };
const getColour = (index) => (index % 2 ? 'rot' : 'blau');
/** The rows without a colour cell use endings that no other row has. */
const formatRow = (index) =>
  index < 30
    ? `${index}.png,Schöne ${getColour(index)}e Taschen für den Alltag,${getColour(index)}`
    : `${index}.png,Schöne Tasche aus ${getColour(index)}em Stoff,`;
const files = [
  // The images do not show the colour.
  ...range(40).map((index) => drawStripeFile(`${index}.png`, index, index % 4 < 2, 'green')),
  createTextFile('produkte.csv', ['Bild,Titel,Klasse', ...range(40).map(formatRow)].join('\n')),
];
const workspace = await openWorkspace(createTestPlatform(), files);
const { dataset } = workspace.getProject();
const runPreset = (id, changes) =>
  workspace.runRecipe({ ...PRESETS[id].recipe, features: [{ kind: 'texture' }], ...changes });

test('search and the filter find inflected words', async () => {
  const tokeniser = await workspace.loadDatasetTokeniser(dataset);
  const conditions = parseQuery('ROTER Taschen', { attributes: [], classes: [] });
  const scope = createScope({ dataset }, new Map());
  expect(searchScope(scope, NO_ANNOTATIONS, conditions, undefined, tokeniser).order).toHaveLength(20);
  expect(filterRecords(dataset.records, new Map(), [], 'blaues', tokeniser)).toHaveLength(20);
  expect(parseQuery('rote', { attributes: ['rot'], classes: [], tokeniser })).toMatchObject([{ kind: 'attribute' }]);
});

test('each model reads inflected words, and does so again from its file in a new thread', async () => {
  const attributes = await runPreset('attributes', {
    labels: { ...PRESETS.attributes.recipe.labels, terms: ['rot', 'rote', 'blau'] },
  });
  expect(attributes.model).toMatchObject({ outputs: ['rot', 'blau'], tokeniser: GERMAN });
  expect(countPositives(attributes.result.weakLabels)).toEqual([20, 20]);

  const categories = await runPreset('classify', { features: [{ kind: 'text', stemming: true }] });
  const { predicted } = categories.result.variants[0];
  const expectedColours = dataset.records.map(({ id }) => getColour(parseInt(id)));
  expect(Array.from(predicted, (output) => categories.model.outputs[output])).toEqual(expectedColours);

  const fill = await runPreset('fill', { columns: ['Klasse'] });
  const view = createColumnView(fill, fill.result.columns[0], new Map(), 0.9);
  expect(range(40).map((index) => view.getCell(index).value)).toEqual(expectedColours);
  expect(fill.model.fill.columns[0].fields[0].lexicon.words).not.toContain('rotem');

  const runs = [attributes, categories, fill];
  const { models } = await readSavedFile({ file: await writeModelFile({ models: runs.map(({ model }) => model) }) });
  // A new copy of the modules has loaded no tokeniser.
  vi.resetModules();
  await (await import('../testing/start-math.ts')).startMath();
  const { engine } = (await import('../testing/platform.ts')).createTestPlatform();
  const options = { readImages: (paths) => dataset.files.read(paths) };
  const applied = await engine.apply({ dataset, models, annotations: NO_ANNOTATIONS }, options);
  expect(applied[0].result.weakLabels).toEqual(attributes.result.weakLabels);
  expect(applied[1].result.variants[0].predicted).toEqual(predicted);
  expect(applied[2].model.fill.columns[0].fields[0].lexicon.tokeniser).toEqual(GERMAN);
});
