import { expect, test } from 'vitest';
import {
  filterRecords,
  findDescribingRun,
  hasOneImagePerRecord,
  listSplitFacets,
  listWarningFacets,
} from './facets.ts';

const records = [
  { id: 'sku-1', images: ['front.jpg', 'back.jpg'], text: 'A red bag (new)' },
  { id: 'sku-2', images: ['side.jpg'], text: 'A blue bag' },
  { id: 'sku-3', images: [], text: 'A red hat' },
];
const dataset = { id: 'shop', records, images: ['back.jpg', 'front.jpg', 'side.jpg'] };
const getMembers = (facets) => Object.fromEntries(facets.map(({ name, members }) => [name, members]));

function createRun(id, result, fields = {}) {
  return {
    id,
    model: { recipe: { id } },
    dataset,
    records: records.slice(0, 2),
    splits: [],
    duplicates: [],
    result,
    ...fields,
  };
}

test('equal counts of records and images do not imply one image for each record', () => {
  expect(hasOneImagePerRecord(dataset)).toBe(false);
  expect(hasOneImagePerRecord({ records: [records[1]], images: ['side.jpg'] })).toBe(true);
});

test('the split is that of the selected run, and of its source while applied results are selected', () => {
  const runs = [
    createRun('first', { job: 'categories' }, { splits: ['train', 'test'] }),
    createRun('second', { job: 'categories' }, { splits: ['test', 'train'] }),
    createRun('applied', { job: 'categories' }, { dataset: { id: 'other' }, applied: true, sourceRunId: 'first' }),
  ];
  const getSplit = (id) =>
    getMembers(listSplitFacets(records, findDescribingRun({ dataset, runs, selectedRunIds: [id] })));
  expect(getSplit('first')).toEqual({ Training: [0], Test: [1], Neither: [2] });
  expect(getSplit('second')).toEqual({ Training: [1], Test: [0], Neither: [2] });
  expect(getSplit('applied')).toEqual(getSplit('first'));
});

test('a course attribute run divides its records into trained and ranked', () => {
  const run = createRun('course', { job: 'attributes', ranked: [0] });
  expect(getMembers(listSplitFacets(records, run))).toEqual({ Training: [1], Ranked: [0], Neither: [2] });
  const runs = [createRun('classify', { job: 'categories' }), run];
  for (const recipeId of ['classify', 'course'])
    expect(findDescribingRun({ dataset, runs, selectedRunIds: ['classify', 'course'], recipeId }).id).toBe(recipeId);
});

test('lists records without an image, and maps a run’s duplicates onto a later revision', () => {
  const later = { ...dataset, records: [{ id: 'new', images: ['a.jpg'] }, ...records] };
  const run = createRun('run', { job: 'similar' }, { duplicates: [[0, 1]] });
  expect(getMembers(listWarningFacets(later, run))).toEqual({
    'Without an image': [3],
    'Without text': [0],
    Duplicates: [1, 2],
  });
});

test.each([
  ['RED', [0, 2]],
  ['red back', [0]],
  ['(new', [0]],
  ['sku-2', [1]],
  ['tote', [1]],
])('the query "%s" searches ids, all paths, edited labels and text', (query, expected) => {
  expect(filterRecords(records, new Map([['sku-2', 'tote']]), [], query)).toEqual(expected);
});
