import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import { createFolds } from './folds.ts';
import { applyLabelEdits, groupByKeys, splitByNumber, splitStratified } from './split.ts';

const classSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 6 });
const createRecords = (sizes) =>
  sizes.flatMap((size, label) => range(size).map((index) => ({ id: `${label}/${index}`, label: `${label}` })));

test('holds out testFraction of every class, and always trains on some', async () => {
  await fc.assert(
    fc.property(classSizes, fc.nat(), (sizes, seed) => {
      const records = createRecords(sizes);
      const splitRecords = splitStratified(records, range(records.length), 0.3, seed);
      for (const members of Map.groupBy(splitRecords, ({ label }) => label).values()) {
        const testCount = members.filter(({ split }) => split === 'test').length;
        expect(Math.abs(testCount - 0.3 * members.length)).toBeLessThan(0.7);
        expect(testCount).toBeLessThan(members.length);
      }
    }),
  );
});

test('an added record moves at most one group, wherever it is inserted', async () => {
  const testFractions = fc.double({ min: 0, max: 0.9, noNaN: true });
  await fc.assert(
    fc.property(classSizes, testFractions, fc.nat(), fc.nat(), fc.boolean(), (sizes, fraction, seed, index, hasKey) => {
      const records = createRecords(sizes.map((size) => 2 * size)).map((record, row) => ({
        ...record,
        key: `${row >> 1}`,
      }));
      const { key, label } = records[index % records.length];
      const added = { id: `added ${index}`, label, key: hasKey ? key : undefined };
      const getSplits = (data) => {
        const groups = groupByKeys(data.map((record) => [record.key ?? record.id]));
        return new Map(splitStratified(data, groups, fraction, seed).map(({ id, split }) => [id, split]));
      };
      const [before, after] = [records, records.toSpliced(index % records.length, 0, added)].map(getSplits);
      const movedKeys = records.filter(({ id }) => before.get(id) !== after.get(id)).map((record) => record.key);
      expect(new Set(movedKeys).size).toBeLessThanOrEqual(hasKey ? 0 : 1);
    }),
  );
});

test('keeps each group in one split and in one fold', async () => {
  await fc.assert(
    fc.property(classSizes, fc.nat(), (sizes, seed) => {
      const records = createRecords([...sizes, 9]);
      const groups = records.map((_, row) => row % 9);
      const splitRecords = splitStratified(records, groups, 0.3, seed);
      expect(new Set(splitRecords.map(({ split }, row) => `${groups[row]} ${split}`)).size).toBe(9);
      const strata = records.map(({ label }) => Number(label));
      const folds = createFolds(strata, groups, 4, createRandom(seed));
      for (const fold of folds)
        expect(fold.test.filter((row) => fold.train.some((other) => groups[other] === groups[row]))).toEqual([]);
      if (folds.length > 0)
        expect(folds.flatMap((fold) => fold.test).sort((a, b) => a - b)).toEqual(range(records.length));
    }),
  );
});

test('groupByKeys gives the connected components of the rows that share a key', async () => {
  await fc.assert(
    fc.property(fc.array(fc.array(fc.nat(30), { maxLength: 3 }), { maxLength: 30, size: 'max' }), (keysByRow) => {
      const expected = range(keysByRow.length);
      for (const _ of keysByRow)
        keysByRow.forEach((keys, row) =>
          keysByRow.forEach((otherKeys, other) => {
            if (keys.some((key) => otherKeys.includes(key))) expected[row] = Math.min(expected[row], expected[other]);
          }),
        );
      expect([...groupByKeys(keysByRow)]).toEqual(expected);
    }),
  );
});

test('cross-validates classes of one example each', () => {
  expect(createFolds(range(6), range(6), 3, createRandom(1)).map((fold) => fold.test.length)).toEqual([2, 2, 2]);
});

test('splits by the last number in the file name', () => {
  const records = ['9/v2_500.jp2', '9/v2_501.jpg', '9/none.jpg'].map((path) => ({ images: [path], label: 'a' }));
  expect(splitByNumber(records, 500).map(({ split }) => split)).toEqual(['train', 'test', undefined]);
  expect(splitByNumber(records, 600)).toBeUndefined();
  expect(splitByNumber([...records, { images: ['900.jpg'], label: 'b' }], 500)).toBeUndefined();
});

test('an added label trains, a corrected one stays in its split, and a removed one does not train', () => {
  const records = [
    { id: 'a', split: 'test' },
    { id: 'b', label: 'x', split: 'test' },
    { id: 'c', label: 'x', split: 'train' },
  ];
  expect(applyLabelEdits(records, new Map(Object.entries({ a: 'y', b: 'y', c: '' })))).toEqual([
    { id: 'a', label: 'y', split: 'train' },
    { id: 'b', label: 'y', split: 'test' },
    { id: 'c' },
  ]);
});
