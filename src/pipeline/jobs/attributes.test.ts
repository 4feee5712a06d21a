import { describe, expect, test } from 'vitest';
import { NO_ANNOTATIONS, TERMS_COLUMN } from '../../dataset/annotations.ts';
import { computeAveragePrecision, rankByScore } from '../../evaluate/ranking.ts';
import { ANNOTATED } from '../../learn/learner.ts';
import { range } from '../../math/arrays.ts';
import { getColumn, getRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { paintImage, toPng } from '../../testing/images.ts';
import {
  createInlineEngine,
  createTestContext,
  createTestOptions,
  createTestRequest,
  runRecipe,
} from '../../testing/inline-engine.ts';
import { BASIC_TOKENISER } from '../../text/tokeniser.ts';
import { PRESETS } from '../presets.ts';
import { labelColumn } from './attribute-targets.ts';

const COLOURS = { red: [190, 30, 40], blue: [30, 60, 170], black: [25, 25, 25] };
const random = createRandom(1);
const products = range(150).map((index) => {
  const colour = Object.keys(COLOURS)[index % 3];
  const isRound = random.float() < 0.4;
  const [radiusX, radiusY, shade] = [14 + random.below(14), 14 + random.below(14), random.below(40)];
  const isInside = (x, y) =>
    isRound ? Math.hypot(x / radiusX, y / radiusY) < 1 : Math.abs(x) < radiusX && Math.abs(y) < radiusY;
  const image = paintImage(64, 64, (x, y) =>
    isInside(x - 32, y - 32) ? COLOURS[colour].map((value) => value + shade + random.below(30)) : 255,
  );
  const words = [index < 75 && colour, isRound && 'round', random.float() < 0.3 && 'lovely', 'thing'];
  return { id: `${1000 + index}.png`, text: words.filter(Boolean).join(' '), colour, isRound, bytes: toPng(image) };
});
const files = new Map(products.map(({ id, bytes }) => [id, bytes]));
const options = createTestOptions((path) => files.get(path));
const engine = createInlineEngine();
const COLUMNS = [
  { name: 'Colour', role: 'target' },
  { name: 'Tags', role: 'target', isMultiLabel: true },
];

function createRequest(getFields = ({ text }) => ({ text })) {
  const records = products.map((product, index) => ({ id: product.id, ...getFields(product, index) }));
  return createTestRequest(records, { columns: COLUMNS });
}

function run(
  terms,
  { id = 'attributes', columns = [], annotations = undefined, getFields = undefined, changes = {} } = {},
) {
  const { recipe } = PRESETS[id];
  const labels = { ...recipe.labels, terms, columns };
  return runRecipe(engine, createRequest(getFields), options, {
    recipe: { ...recipe, ...changes, labels },
    annotations,
  });
}

function annotate(column, { labels = {}, relevance = {}, audits = {} }) {
  const toRelevance = (byValue) =>
    new Map(Object.entries(byValue).map(([value, entries]) => [value, new Map(entries)]));
  const annotations = {
    labels: new Map(Object.entries(labels)),
    relevance: toRelevance(relevance),
    audits: toRelevance(audits),
  };
  return new Map([[column, annotations]]);
}

const computeOutputPrecision = ({ result }, output, isRelevant) =>
  computeAveragePrecision(
    rankByScore(getColumn(result.scores, output), result.ranked).map((row) => isRelevant(products[row])),
  );
const isRed = ({ colour }) => colour === 'red';
const isRound = (product) => product.isRound;
const omitText = () => ({});

describe('terms', () => {
  test('ranks every image by a colour and by a shape', async () => {
    const outcome = await run(['red', 'round']);
    expect(outcome.result.ranked).toHaveLength(150);
    expect(computeOutputPrecision(outcome, 0, isRed)).toBeGreaterThan(0.95);
    expect(computeOutputPrecision(outcome, 1, isRound)).toBeGreaterThan(0.95);
    expect(outcome.result.tunings[0].rows.values).toEqual(['colour', 'texture', 'shape', 'all alike']);
  });

  test('with no terms, learns the visible words', async () => {
    const { model, result } = await run([]);
    expect([...model.outputs].sort()).toEqual(['black', 'blue', 'red', 'round']);
    expect(result.discovered.at(-1).term).toBe('lovely');
    expect(result.discovered.find(({ term }) => term === 'red').count).toBe(25);
  });

  test('leaves out a rare term with a notice, and takes a repeated one once', async () => {
    const { model, notices } = await run([' Red', 'reds', '', 'constructor']);
    expect(model.outputs).toEqual(['Red']);
    expect(notices).toEqual([expect.stringContaining('“constructor” is left out')]);
  });

  test('the error names the cause when nothing can be learnt', async () => {
    await expect(run(['tartan'])).rejects.toThrow(/No term can be learnt.*tartan/);
    await expect(run(['thing'])).rejects.toThrow(/every image has it/);
    await expect(run([], { getFields: omitText })).rejects.toThrow(/no descriptions/);
    await expect(run(['red'], { id: 'colour-svm' })).rejects.toThrow(/second term/);
  });

  test('learns from annotations where there is no text, and never from audits', async () => {
    const relevance = { ripe: products.slice(0, 9).map((product) => [product.id, isRed(product)]) };
    const annotations = annotate(TERMS_COLUMN, { relevance });
    const outcome = await run([], { annotations, getFields: omitText });
    expect(outcome.model.outputs).toEqual(['ripe']);
    expect(outcome.annotations).toEqual(annotations);
    expect(computeOutputPrecision(outcome, 0, isRed)).toBeGreaterThan(0.9);
    const audits = { ripe: products.slice(9).map((product) => [product.id, !isRed(product)]) };
    const audited = await run([], { annotations: annotate(TERMS_COLUMN, { relevance, audits }), getFields: omitText });
    expect(audited.model).toEqual(outcome.model);
  });

  test('a record without text is scored, and is not trained on', async () => {
    const outcome = await run(['round'], { getFields: ({ text }, index) => (index < 60 ? { text } : {}) });
    expect(outcome.model.trainingImageHashes).toHaveLength(60);
    expect(outcome.result.ranked).toHaveLength(150);
    expect(computeOutputPrecision(outcome, 0, isRound)).toBeGreaterThan(0.95);
  });

  test('the course recipe ranks only the images that did not train', async () => {
    const { result } = await run(['red', 'black'], { id: 'colour-svm' });
    expect(result.ranked).toHaveLength(100);
    expect(result.discovered).toEqual([]);
  });

  test('works with a learner that has no weak labels', async () => {
    const outcome = await run(['round'], { changes: { learner: { kind: 'linear-svm', lambda: 0.1 } } });
    expect(computeOutputPrecision(outcome, 0, isRound)).toBeGreaterThan(0.95);
  });

  test('a new engine and an applied model give the same scores', async () => {
    const { model, result } = await run(['red']);
    const repeated = await runRecipe(createInlineEngine({ poolSize: 3 }), createRequest(), options, {
      recipe: model.recipe,
    });
    expect(repeated.result.scores).toEqual(result.scores);
    const request = { ...createRequest(omitText), models: [structuredClone(model)], annotations: NO_ANNOTATIONS };
    expect((await engine.apply(request, options))[0].result.scores).toEqual(result.scores);
  });
});

describe('columns', () => {
  /** Only the first 45 rows are filled. */
  function fillCells(product, index) {
    const colour = index < 3 ? product.colour.toUpperCase() : product.colour;
    return {
      cells: index < 45 ? [colour, `${isRed(product) ? 'red' : 'plain'}${isRound(product) ? '; round' : ''}`] : [],
    };
  }

  test.each(['kernel-ridge', 'linear-svm'])('each column is a target, and %s trains on no empty cell', async (kind) => {
    const outcome = await run([], {
      columns: ['Colour', 'Tags'],
      getFields: fillCells,
      changes: { learner: { kind } },
    });
    const { targets, outputs, trainingImageHashes } = outcome.model;
    expect(targets).toMatchObject([
      { column: 'Colour', kind: 'single-label', values: ['black', 'blue', 'red'] },
      { column: 'Tags', kind: 'multi-label', values: { 0: 'plain', length: 3 } },
    ]);
    expect(trainingImageHashes).toHaveLength(45);
    expect(computeOutputPrecision(outcome, outputs.indexOf('red (Colour)'), isRed)).toBeGreaterThan(0.95);
    expect(computeOutputPrecision(outcome, outputs.indexOf('red (Tags)'), isRed)).toBeGreaterThan(0.95);
    expect(computeOutputPrecision(outcome, outputs.indexOf('round'), isRound)).toBeGreaterThan(0.9);
  });

  test('with columns, only the given terms are learnt, and tunings index all outputs', async () => {
    const getFields = (product, index) => ({ ...fillCells(product, index), text: product.text });
    expect((await run([], { columns: ['Colour'], getFields })).model.outputs).toEqual(['black', 'blue', 'red']);
    const { model, result, notices } = await run(['red'], { columns: ['Colour', 'Size'], getFields });
    expect(model.outputs).toEqual(['red', 'black', 'blue', 'red (Colour)']);
    expect(result.tunings.map(({ output }) => output)).toEqual([0, 1, 2, 3]);
    expect(notices).toEqual([expect.stringContaining('“Size” is left out')]);
  });

  test('the error names a column that cannot be learnt', async () => {
    const getFields = () => ({ cells: ['red'] });
    await expect(run([], { columns: ['Colour'], getFields })).rejects.toThrow(
      /every filled row has it in the column “Colour”/,
    );
    await expect(run([], { columns: ['Tags'], getFields })).rejects.toThrow(/“Tags” is left out: none of its values/);
  });

  test('a label is the annotation, else the cell, else the weak label, else unknown', async () => {
    const records = [
      { id: 'a', cells: ['Navy'], text: 'a striped bag' },
      { id: 'b', cells: ['navy'] },
      { id: 'c', cells: ['Navy'] },
      { id: 'd', cells: ['Striped'] },
      { id: 'e', cells: ['Striped'] },
      { id: 'f', cells: ['Rare'] },
      { id: 'g', cells: [''], text: 'a striped bag' },
      { id: 'h', cells: [''], text: 'a bag' },
    ];
    const { dataset } = createTestRequest(records, { columns: COLUMNS });
    const annotations = annotate('Colour', { labels: { c: 'striped' }, relevance: { Navy: [['e', true]] } });
    const settings = { ...PRESETS.attributes.recipe.labels, minExamples: 2 };
    const context = { ...(await createTestContext(options)), dataset };
    const { target } = await labelColumn(
      context,
      { recordIndices: range(8), settings, tokeniser: BASIC_TOKENISER, annotations },
      'Colour',
    );
    expect(target.values).toEqual(['Navy', 'Striped']);
    expect(getRows(target.labels).map((row) => row.join())).toEqual([
      ...['1,-1', '1,-1', `-1,${ANNOTATED}`, '-1,1'],
      ...[`${ANNOTATED},-1`, '-1,-1', '-1,1', '0,0'],
    ]);
    expect(target.trainingRows).toEqual(range(7));
  });
});
