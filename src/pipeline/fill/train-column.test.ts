import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mean, range } from '../../math/arrays.ts';
import { getRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { loadTokeniser } from '../../text/load-tokeniser.ts';
import { createColumnView } from './cells.ts';
import { createMemo } from './memo.ts';
import { fitRegression, scoreRegression } from './regression.ts';
import { trainColumn } from './train-column.ts';

const VALUES = ['amber', 'birch', 'cedar'];
const WIDTH = 8;
const tokeniser = await loadTokeniser({ version: 2, languages: ['en'], minorLanguages: [] });

const drawGaussian = (random) => Math.sqrt(-2 * Math.log(1 - random.float())) * Math.cos(2 * Math.PI * random.float());

/** The vector of a product is Gaussian noise, plus `separation` along the axis of its value. */
function drawProducts(seed, count, separation, drawValue = (random) => random.below(VALUES.length)) {
  const random = createRandom(seed, 7);
  return range(count).map((index) => {
    const valueIndex = drawValue(random, index);
    const vector = Float32Array.from(
      range(WIDTH),
      (axis) => drawGaussian(random) + (axis === valueIndex ? separation : 0),
    );
    return { value: VALUES[valueIndex], vector };
  });
}

/** Products are `{ value, vector, title?, aisle?, group? }`, and the first `givenCount` have their value in the sheet. */
function fillProducts(
  products,
  givenCount,
  { precision = 0.9, isMultiLabel = false, values = [], labels = new Map(), memo = createMemo() } = {},
) {
  const columns = [
    { name: 'title', role: 'text' },
    { name: 'aisle', role: 'target' },
    { name: 'wood', role: 'target' },
  ];
  const records = products.map(({ value, title = '', aisle = '' }, index) => ({
    ...{ id: String(index), images: [`${index}.png`], text: title },
    cells: [title, aisle, index < givenCount ? value : ''],
  }));
  const dataset = { columns, records, labelColumn: 'label' };
  const features = [{ kind: 'dense', width: WIDTH, rows: products.map(({ vector }) => vector) }];
  const groups = Int32Array.from(products, ({ group }, index) => group ?? index);
  const images = { features, isNovel: new Uint8Array(records.length), hasImage: () => true };
  const annotations = new Map([['wood', { labels, relevance: new Map(), audits: new Map() }]]);
  const sheet = { ...dataset, annotations, images, groups, precision, seed: 1, memo, tokeniser };
  const { result } = trainColumn(sheet, { name: 'wood', isMultiLabel, values });
  const view = createColumnView({ dataset }, result, new Map(), precision);
  const filled = range(records.length)
    .map((index) => ({ ...view.getCell(index), expected: products[index].value }))
    .filter(({ state }) => state === 'filled');
  const truePrecision = mean(filled.map(({ value, expected }) => Number(value === expected)));
  return { view, filled, truePrecision, coverage: filled.length / (records.length - givenCount) };
}

test('random labels fill nothing, however unbalanced', async () => {
  const property = fc.property(
    fc.nat(),
    fc.integer({ min: 60, max: 200 }),
    fc.constantFrom(0.34, 0.7, 0.95),
    (seed, givenCount, majority) => {
      const products = drawProducts(seed, 400, 0, (random) => (random.float() < majority ? 0 : 1 + random.below(2)));
      expect(fillProducts(products, givenCount).filled).toEqual([]);
    },
  );
  await fc.assert(property, { numRuns: 25 });
});

test('the true precision meets the target, and lies in the interval, as often as is claimed', async () => {
  const settings = await fc.sample(fc.tuple(fc.nat(), fc.constantFrom(0.85, 0.9, 0.95)), 40);
  const trials = settings.map(([seed, precision]) => ({
    precision,
    ...fillProducts(drawProducts(seed, 1200, 2), 200, { precision }),
  }));
  const computeRate = (predicate) => mean(trials.map((trial) => Number(predicate(trial))));
  expect(mean(trials.map(({ coverage }) => coverage))).toBeGreaterThan(0.6);
  expect(computeRate(({ truePrecision, precision }) => truePrecision >= precision)).toBeGreaterThanOrEqual(0.65);
  expect(
    computeRate(({ truePrecision, view: { point } }) => point.low <= truePrecision && truePrecision <= point.high),
  ).toBeGreaterThanOrEqual(0.9);
  expect(Math.abs(mean(trials.map(({ truePrecision, view }) => view.point.estimate - truePrecision)))).toBeLessThan(
    0.01,
  );
});

test('a higher precision never fills more', () => {
  const coverages = fillProducts(drawProducts(1, 600, 2), 200).view.result.curve.map(({ coverage }) => coverage);
  expect(coverages).toEqual(coverages.toSorted((a, b) => b - a));
  expect(coverages[0]).toBeGreaterThan(coverages.at(-1));
});

test.each([
  ['names its value in the title', ({ value }) => ({ title: `plain ${value} shelf` }), { title: 'plain shelf' }],
  ['has a telling word in the title', ({ value }) => ({ title: `plain x${value} shelf` }), { title: 'plain shelf' }],
  ['has a telling column', ({ value }) => ({ aisle: `Aisle ${VALUES.indexOf(value)}` }), {}],
])('the precision holds where only a given row %s', (_, describeGiven, gapFields) => {
  const products = drawProducts(2, 1500, 2).map((product, index) => ({
    ...product,
    ...(index < 400 ? describeGiven(product) : gapFields),
  }));
  const { coverage, truePrecision } = fillProducts(products, 400);
  expect(coverage).toBeGreaterThan(0.6);
  expect(truePrecision).toBeGreaterThan(0.88);
});

test('another column fills the gaps that have it', () => {
  const products = drawProducts(3, 400, 0).map((product, index) => ({
    ...product,
    aisle: index % 2 ? `Aisle ${VALUES.indexOf(product.value)}` : '',
  }));
  expect(fillProducts(products, 200)).toMatchObject({ coverage: 0.5, truePrecision: 1 });
});

test.each([
  [1, 1],
  [0.7, 0],
])('names that are right with probability %d fill %d of the gaps', (probability, coverage) => {
  const random = createRandom(4);
  const products = drawProducts(4, 600, 0).map((product) => {
    const name =
      random.float() < probability ? product.value : VALUES.filter((value) => value !== product.value)[random.below(2)];
    return { ...product, title: `plain ${name} shelf` };
  });
  const result = fillProducts(products, 300);
  expect(result.coverage).toBe(coverage);
  expect(result.filled.every(({ source }) => source === 'mined')).toBe(true);
});

test('a name that is the start of many unseen values is not trusted', () => {
  const products = drawProducts(5, 600, 0).map(({ value, vector }, index) => {
    const fullValue = index % 3 === 0 ? `${value} ${index}` : value;
    return { vector, value: fullValue, title: `plain ${fullValue} shelf` };
  });
  expect(fillProducts(products, 300).filled).toEqual([]);
});

test("the variants of a product do not get each other's value", () => {
  const variants = drawProducts(6, 200, 0);
  const images = drawProducts(7, 100, 0);
  const products = [...variants, ...drawProducts(8, 100, 0)].map(({ value }, index) => ({
    value,
    vector: images[index % 100].vector,
    group: index % 100,
  }));
  const { view, filled } = fillProducts(products, 200);
  expect(filled).toEqual([]);
  expect(view.result.reason).toMatch(/no better than guessing/);
});

test('five examples of each value follow the priors of the gaps', () => {
  const drawValue = (random, index) => (index < 15 ? index % 3 : random.float() < 0.9 ? 0 : 1 + random.below(2));
  const { view, coverage, truePrecision } = fillProducts(drawProducts(9, 600, 3, drawValue), 15);
  expect(coverage).toBeGreaterThan(0.5);
  expect(truePrecision).toBeGreaterThan(0.9);
  expect(view.result.isRepresentative).toBe(false);
  expect(view.point.high - view.point.low).toBeGreaterThan(0.2);
});

test('a multi-label column is filled with combinations', () => {
  const products = drawProducts(10, 400, 6).map(({ value, vector }) => ({
    vector,
    value: value === 'cedar' ? 'amber; birch' : value,
  }));
  const { view, coverage, truePrecision } = fillProducts(products, 150, { isMultiLabel: true });
  expect(view.result.values.toSorted()).toEqual(['amber', 'birch']);
  expect(Math.min(coverage, truePrecision)).toBeGreaterThan(0.97);
});

test('a given cell that the image contradicts is doubtful', () => {
  const products = drawProducts(11, 200, 8);
  const wrongValue = VALUES.find((value) => value !== products[5].value);
  const { view } = fillProducts(products.with(5, { ...products[5], value: wrongValue }), 150);
  expect(view.listDoubtful()).toEqual([5]);
  expect(view.getCandidates(5)[0].value).toBe(products[5].value);
});

test('a typed value that the title names is offered, but not filled until its precision is measured', () => {
  const products = drawProducts(12, 50, 0).map((product) => ({ ...product, title: `plain ${product.value} shelf` }));
  const { view, filled } = fillProducts(products, 0, { values: VALUES });
  expect(filled).toEqual([]);
  expect(view.getCandidates(0)[0]).toMatchObject({ value: products[0].value, source: 'mined' });
});

test('the questions have one record of each group', () => {
  const products = drawProducts(13, 300, 2).map((product, index) => ({ ...product, group: Math.floor(index / 4) }));
  const questions = fillProducts(products, 100).view.listQuestions();
  expect(new Set(questions.map((index) => products[index].group)).size).toBe(20);
  expect(Math.min(...questions)).toBeGreaterThanOrEqual(100);
});

test("a group's targets do not reach the out-of-fold scores of its members, in any block", () => {
  const products = drawProducts(14, 60, 2);
  const vectors = { kind: 'dense', width: WIDTH, rows: products.map(({ vector }) => vector) };
  const blocks = [
    { trainingIndices: range(30).slice(1), siblingIndices: [0] },
    { trainingIndices: range(60).slice(30), siblingIndices: [] },
  ];
  const groups = Int32Array.from(range(60), (index) => Math.floor(index / 3));
  const [scores, otherScores] = [0, 1].map((groupTarget) => {
    const recordValues = products.map(({ value }, index) => ((index < 3 ? groupTarget : value === 'amber') ? [0] : []));
    return scoreRegression(
      fitRegression(vectors, { blocks, groups, valueCount: 1, recordValues, memo: createMemo(), memoKey: '' }),
      vectors,
      range(4),
    ).data;
  });
  for (const index of range(3)) expect(scores[index]).toBeCloseTo(otherScores[index], 3);
  expect(scores[3]).not.toBeCloseTo(otherScores[3], 3);
});

test('a sibling is scored without its group, whether or not it has the vector of a member', () => {
  const products = drawProducts(15, 40, 2);
  const rows = products.map(({ vector }) => vector);
  const vectors = { kind: 'dense', width: WIDTH, rows: [...rows, rows[0], rows[0].slice()] };
  const groups = Int32Array.from(range(42), (index) => (index < 40 ? index : 0));
  const recordValues = products.map(({ value }) => [VALUES.indexOf(value)]);
  const blocks = [{ trainingIndices: range(40), siblingIndices: [40, 41] }];
  const fit = fitRegression(vectors, { blocks, groups, valueCount: 3, recordValues, memo: createMemo(), memoKey: '' });
  const [member, ...siblings] = getRows(scoreRegression(fit, vectors, [0, 40, 41]));
  for (const sibling of siblings) member.forEach((score, value) => expect(sibling[value]).toBeCloseTo(score, 3));
});

test.each([
  ['one block', 150],
  ['two blocks', 900],
])('with %s, corrections give what training afresh gives', (_, givenCount) => {
  const products = drawProducts(16, givenCount + 100, 2).map((product, index) => ({
    ...product,
    title: `plain x${index % 7} ${index % 4 === 0 ? product.value : index % 9 === 0 ? 'maple' : ''} shelf`,
  }));
  const [memo, labels] = [createMemo(), new Map()];
  fillProducts(products, givenCount, { memo });
  // A given cell is changed, a gap gets a new value, and a given cell is cleared.
  for (const [recordIndex, value] of [
    [1, VALUES.find((other) => other !== products[1].value)],
    [givenCount, 'maple'],
    [2, ''],
  ]) {
    labels.set(String(recordIndex), value);
    const [memoised, fresh] = [memo, createMemo()].map((runMemo) =>
      fillProducts(products, givenCount, { labels, memo: runMemo }),
    );
    expect(memoised.view.result).toEqual(fresh.view.result);
  }
});

test('a value that is too rare to be regressed is filled from its name', () => {
  const rareValues = range(200).map((index) => `wood${index}`);
  const products = drawProducts(17, 500, 0).map((product, index) => {
    const value = index < 300 ? product.value : rareValues[index - 300];
    return { ...product, value, title: `plain ${value} shelf` };
  });
  const order = createRandom(17).shuffle(products);
  const { coverage, truePrecision } = fillProducts(order, 250, { values: rareValues });
  expect([coverage, truePrecision]).toEqual([1, 1]);
});
