import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scoreClassifier } from '../../pipeline/classifiers.ts';
import { migrateClassifier } from './version-1-classifiers.ts';

/** Classifiers that the last release of format version 1 fitted, with the scores that it gave to `features`. */
const { features, cases } = JSON.parse(
  readFileSync(new URL('./fixtures/version-1-classifiers.json', import.meta.url), 'utf8'),
  (_, value) => (value?.typedArray ? globalThis[value.typedArray].from(value.values) : value),
);

test('the fixture covers all seven learners of version 1', () => {
  expect(new Set(cases.map(({ classifier }) => classifier.kind)).size).toBe(7);
});

test.each(cases)('a migrated $classifier.kind classifier gives its version 1 scores', ({ classifier, scores }) => {
  const actual = scoreClassifier(migrateClassifier(classifier), features);
  expect(actual).toMatchObject({ rows: scores.rows, cols: scores.cols });
  expect([...actual.data]).toEqual([...scores.data].map((score) => expect.closeTo(score, 5)));
});

test('a fused SVM of text alone gains no fusion without text', () => {
  const { planes, withText } = cases.find(({ classifier }) => classifier.kind === 'fused-svm').classifier.model;
  const { model } = migrateClassifier({ kind: 'fused-svm', model: { planes, withText } });
  expect(model).toStrictEqual({ hyperplanes: planes, fusionWithText: withText });
});

test('rejects an unknown kind, and names it', () => {
  expect(() => migrateClassifier({ kind: 'random-forest', model: {} })).toThrow(/unknown kind "random-forest"/);
});
