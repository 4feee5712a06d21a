import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stackRows } from '../math/matrix.ts';
import { serialiseResults } from './results.ts';

const items = [
  { path: 'a.jpg', label: 'hobo', split: 'train', text: 'Red "bag"' },
  { path: 'b.jpg', label: 'hobo', split: 'test' },
  { path: 'c.jpg' },
];
const records = items.map(({ path, ...fields }) => ({ id: path, images: [path], ...fields }));
const createRun = (id, values, result, overrides = {}) => ({
  ...{
    model: { recipe: { id, seed: 1 }, outputs: values, targets: [{ column: '', values }] },
    records,
    applied: false,
    result,
  },
  ...{ skipped: [{ path: 'x.jpg', reason: 'Damaged' }], notices: [], timings: [] },
  ...{ recordIndices: [0, 1, 2], duplicates: [] },
  ...{ dataset: { records, skipped: [{ path: 'y.zip', reason: 'Locked' }] }, annotations: new Map(), ...overrides },
});
const createCategoryRun = (overrides?) =>
  createRun(
    'bags-bayes',
    ['clutch', 'hobo'],
    {
      ...{ job: 'categories', scale: 'log-odds', evaluated: [1], crossValidated: true },
      scores: stackRows([
        [-1, 1],
        [-1, 0],
        [2, -2],
      ]),
      variants: [{ name: 'Both', predicted: Int32Array.of(1, 1, 0), meanRank: 1 }],
    },
    overrides,
  );
const createAttributeRun = (term, overrides?) =>
  createRun(
    'attributes',
    [term],
    { job: 'attributes', scale: 'margin', scores: stackRows([[1], [3], [2]]), ranked: [0, 1, 2] },
    overrides,
  );
const createSimilarRun = (count, neighbours, similarities, overrides?) =>
  createRun('similar', [], { job: 'similar', count, neighbours: Int32Array.from(neighbours), similarities }, overrides);
const annotate = (column, value, entries) => new Map([[column, { relevance: new Map([[value, new Map(entries)]]) }]]);
const readResults = (runs) => JSON.parse([...serialiseResults(runs)].join(''));
const getPaths = (list) => list.map(({ path }) => path);

it('predicts every record that was not trained on, the most confident first', () => {
  const results = readResults([createCategoryRun()]);
  expect(results.predictions).toEqual([
    { path: 'c.jpg', label: 'clutch', score: expect.closeTo(0.881, 3) },
    { path: 'b.jpg', label: 'hobo', score: 0.5 },
  ]);
  expect(results).toMatchObject({ recipe: { id: 'bags-bayes', seed: 1 }, items });
  expect(getPaths(results.skipped)).toEqual(['y.zip', 'x.jpg']);
  expect(results.evaluation).toMatchObject({ on: 'test', variants: [{ name: 'Both', right: 1, total: 1 }] });
});

it('predicts and ranks every image when the model was applied', () => {
  const results = readResults([createCategoryRun({ applied: true })]);
  expect(results.predictions).toHaveLength(3);
  expect(getPaths(results.rankings.hobo)).toEqual(['a.jpg', 'b.jpg', 'c.jpg']);
});

it('holds both jobs, and gives a shared name to the term', () => {
  const results = readResults([createCategoryRun(), createAttributeRun('hobo')]);
  expect(results.recipes.map(({ id }) => id)).toEqual(['bags-bayes', 'attributes']);
  expect(results.predictions).toHaveLength(2);
  expect(results.rankings.hobo).toEqual([
    { path: 'b.jpg', score: 3 },
    { path: 'c.jpg', score: 2 },
    { path: 'a.jpg', score: 1 },
  ]);
  expect(getPaths(results.rankings.clutch)).toEqual(['c.jpg', 'b.jpg']);
});

it('orders the records that were trained on by their annotations', () => {
  const annotations = annotate('', 'red', [
    ['a.jpg', true],
    ['b.jpg', false],
  ]);
  expect(readResults([createAttributeRun('red', { annotations })]).rankings.red).toEqual([
    { path: 'a.jpg', score: 1, mark: true },
    { path: 'c.jpg', score: 2 },
    { path: 'b.jpg', score: 3, mark: false },
  ]);
  expect(readResults([createAttributeRun('red', { annotations })]).provenance).toMatchObject([
    { recipe: 'attributes', trainedAnnotationCount: 2 },
  ]);
});

it('keeps any text as a term', async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.constant('__proto__'), fc.string({ unit: 'binary' })), (term) => {
      expect(Object.keys(readResults([createAttributeRun(term)]).rankings)).toEqual([term]);
    }),
  );
});

it('lists each image’s neighbours', () => {
  const results = readResults([createSimilarRun(1, [2, 0, 0], Float32Array.of(0.5, 0.25, 0.5))]);
  expect(results.neighbours['b.jpg']).toEqual([{ path: 'a.jpg', score: 0.25 }]);
  expect(results).not.toHaveProperty('rankings');
});

it('ignores annotations of the same value in another column', () => {
  const annotations = annotate('lining', 'red', [['a.jpg', true]]);
  expect(readResults([createAttributeRun('red', { annotations })]).rankings.red.at(-1)).toEqual({
    path: 'a.jpg',
    score: 1,
  });
});

it('reports an applied run’s evaluation as a test, even on records that the model was trained on', () => {
  const run = createCategoryRun({ applied: true });
  expect(readResults([{ ...run, result: { ...run.result, evaluated: [0, 1] } }]).evaluation.on).toBe('test');
});

describe('with records that have several images or share one', () => {
  const overrides = {
    records: [
      { id: 'A', images: ['a.jpg', 'z.jpg'] },
      { id: 'B', images: ['b.jpg', 'z.jpg'] },
      { id: 'c.jpg', images: ['c.jpg'] },
    ],
  };

  it('lists each image once, sorted by path, with its record’s id where that differs', () => {
    expect(readResults([createCategoryRun(overrides)]).items).toEqual([
      { path: 'a.jpg', record: 'A' },
      { path: 'b.jpg', record: 'B' },
      { path: 'c.jpg' },
      { path: 'z.jpg', record: 'A' },
    ]);
  });

  it('ranks and predicts each path once, by its best record', () => {
    const { rankings, predictions } = readResults([createCategoryRun(overrides), createAttributeRun('red', overrides)]);
    expect(rankings.red).toEqual([
      { path: 'b.jpg', record: 'B', score: 3 },
      { path: 'z.jpg', record: 'B', score: 3 },
      { path: 'c.jpg', score: 2 },
      { path: 'a.jpg', record: 'A', score: 1 },
    ]);
    expect(getPaths(predictions)).toEqual(['c.jpg', 'a.jpg', 'z.jpg', 'b.jpg']);
  });

  it('lists neighbours under each path, and no image as its own neighbour', () => {
    const { neighbours } = readResults([
      createSimilarRun(2, [1, 2, 0, 2, 0, 1], [0.9, 0.5, 0.9, 0.4, 0.5, 0.4], overrides),
    ]);
    expect(Object.entries(neighbours).map(([path, entries]) => [path, getPaths(entries)])).toEqual([
      ['a.jpg', ['b.jpg', 'z.jpg', 'c.jpg']],
      ['z.jpg', ['b.jpg', 'c.jpg']],
      ['b.jpg', ['a.jpg', 'z.jpg', 'c.jpg']],
      ['c.jpg', ['a.jpg', 'z.jpg', 'b.jpg']],
    ]);
  });
});
