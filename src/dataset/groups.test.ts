import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { findGroups } from './groups.ts';
import { compareNaturally } from './labels.ts';

/** Each of `records` has an image of its own, unless it lists `imageKeys`. */
function group(records) {
  const imageKeys = records.map((record, rowIndex) => record.imageKeys ?? [1000 + rowIndex]);
  const { groups, duplicates } = findGroups(records, imageKeys);
  return { groups: [...groups], duplicates };
}
const createRecords = (count, getFields) =>
  range(count).map((index) => ({ text: `Item ${index}`, ...getFields(index) }));

test('joins records by image, key and description, transitively', () => {
  const records = [
    { imageKeys: [1, 2] },
    { imageKeys: [2], key: 'A' },
    { key: 'A', text: 'Milano leather tote' },
    { text: 'MILANO leather tote' },
    { text: 'Torino leather tote' },
  ];
  expect(group(records)).toEqual({ groups: [0, 0, 0, 0, 4], duplicates: [[0, 1]] });
});

test('boilerplate joins nothing, however long it is', () => {
  const text = 'Free delivery on every order, and returns within thirty days of the day that it arrives';
  expect(group(createRecords(40, (index) => index < 20 && { text })).groups).toEqual(range(40));
  expect(new Set(group(createRecords(100, (index) => index < 20 && { text })).groups).size).toBe(81);
});

test('a short description joins only a few records', () => {
  expect(group(createRecords(100, (index) => index < 8 && { text: 'Black bag' })).groups).toEqual(range(100));
});

test('copies of one image count as one sharer of a description', () => {
  const records = createRecords(30, (index) => index < 20 && { text: 'Milano tote', imageKeys: [index % 2] });
  expect(new Set(group(records).groups.slice(0, 20))).toEqual(new Set([0]));
});

test('a description of the whole class joins nothing', () => {
  const records = createRecords(60, (index) => ({ label: `${index % 20}`, text: `A photo of flower ${index % 20}` }));
  expect(group(records).groups).toEqual(range(60));
});

test('a size chart that every record lists joins nothing', () => {
  const records = createRecords(12, (index) => ({ imageKeys: [index + 1, 0] }));
  expect(group(records)).toEqual({ groups: range(12), duplicates: [] });
});

test('compareNaturally orders numbers by value, and any two different labels', () => {
  expect(['10', '2', 'b', '1', 'A', '01', '0'].sort(compareNaturally)).toEqual(['0', '01', '1', '2', '10', 'A', 'b']);
});

test('the words of a template do not lengthen a description', () => {
  const createText = (index) => `A fine item for daily use, in shade ${index % 10}`;
  expect(group(createRecords(60, (index) => ({ text: createText(index) }))).groups).toEqual(range(60));
});
