import { expect, test } from 'vitest';
import { argMax } from '../../math/arrays.ts';
import { stackRows } from '../../math/matrix.ts';
import { compareBySeverity, describeDuplicateGroup, findLabelErrors } from './label-errors.ts';

/** Each example is a label, its score for `a`, and its split. */
function createRun(examples, applied = false) {
  const rows = examples.map(([, score]) => [score, -score]);
  const predicted = Int32Array.from(rows, (row) => (Number.isNaN(row[0]) ? -1 : argMax(row)));
  return {
    applied,
    records: examples.map(([label, , split]) => ({ label, split })),
    model: { outputs: ['a', 'b'] },
    result: { scores: stackRows(rows), variants: [{ predicted }] },
  };
}

test('finds the contradicted labels, by descending margin', () => {
  const examples = [
    ['a', 2],
    ['b', -9],
    ['b', 1],
    ['b', 3],
    ['a', -5],
    ['a', NaN],
    [undefined, 4],
    ['unknown', 4],
  ];
  expect(findLabelErrors(createRun(examples))).toEqual({ order: [4, 3, 2], checkedCount: 5 });
});

test('skips the records that an applied model was trained on, but not those with out-of-fold scores', () => {
  const examples = [
    ['a', 2, 'train'],
    ['b', 3, 'train'],
    ['b', 1, 'test'],
    ['a', 1, 'test'],
  ];
  expect(findLabelErrors(createRun(examples, true))).toEqual({ order: [2], checkedCount: 2 });
  expect(findLabelErrors(createRun(examples))).toEqual({ order: [1, 2], checkedCount: 4 });
});

const records = [
  { label: 'a', split: 'test' },
  { label: 'a', split: 'train' },
  { label: 'a', split: 'train' },
  { label: 'b', split: 'train' },
  { split: 'test' },
];
const describeGroup = (...members) => describeDuplicateGroup(members, records, (row) => records[row].label);

test('lists every duplicate but one training record as redundant', () => {
  expect(describeGroup(0, 1, 2, 4)).toMatchObject({ labels: ['a'], crossesSplit: true, redundant: [0, 2, 4] });
  expect(describeGroup(1, 4)).toMatchObject({ crossesSplit: false, redundant: [4] });
});

test('lists duplicates that disagree first, then those across the split', () => {
  const sorted = [describeGroup(1, 2), describeGroup(0, 1), describeGroup(2, 3)].sort(compareBySeverity);
  expect(sorted.map(({ members }) => members.join())).toEqual(['2,3', '0,1', '1,2']);
});
