import { expect, it } from 'vitest';
import { PRESETS } from '../../pipeline/presets.ts';
import { withSetting } from '../recipes.ts';
import { parseNumber, parseNumberList } from './numbers.ts';
import { getDefaultValue, getJobSchema, getKind, revertInvalidSettings, validateRecipe } from './schema.ts';

const { recipe } = PRESETS['scenes-bow'];
const { features, learner } = getJobSchema('categories').properties;

it.each(features.items.oneOf.map((member) => [getKind(member), member]))('adds %s with valid settings', (_, member) => {
  expect(validateRecipe({ ...recipe, features: [getDefaultValue(member)] }).error).toBeUndefined();
});

it.each(learner.oneOf.map((member) => [getKind(member), member]))('switches to %s with valid settings', (_, member) => {
  expect(validateRecipe({ ...recipe, learner: getDefaultValue(member) }).error).toBeUndefined();
});

it('names an invalid setting by its title', () => {
  expect(validateRecipe({ ...recipe, features: [{ kind: 'hsv', bins: -1 }] }).error).toMatch(/^Bins a channel: /);
});

it.each([
  ['0.1', 0.1],
  ['0,1', 0.1],
  ['0,001', 0.001],
  ['1e-3', 0.001],
  [' .5 ', 0.5],
  ['2.', 2],
  ['１２', 12],
  ...['', '1e', '1e-', '-', '1,000', '0x10', 'Infinity', '1e999', '1 0', '1.2.3'].map((text) => [text, text]),
])('parses the number %j as %j', (text, expected) => expect(parseNumber(text)).toBe(expected));

it.each([
  ['0.1, 1e-3 10;', [0.1, 0.001, 10]],
  ['1.0,10', [1, 10]],
  ['1, x', [1, 'x']],
  ['0,5', '0,5'],
])('parses the list %j as %j', (text, expected) => expect(parseNumberList(text)).toEqual(expected));

const svmRecipe = PRESETS['colour-svm'].recipe;

it.each([
  ['maxSide', 5000, 'Longest side: 5000 is not allowed. Use a whole number from 32 to 2048.'],
  ['maxSide', '', 'Longest side: an empty value is not allowed. Use a whole number from 32 to 2048.'],
  [
    'maxSide',
    '1,000',
    'Longest side: “1,000” is not allowed. Use a whole number from 32 to 2048, with nothing between',
  ],
  ['learner.holdOut', '1e', 'Tuning share: “1e” is not allowed. Use a number from 0.05 to 0.9.'],
  ['learner.c', [1, 0], 'C: 0 is not allowed. Use a number above 0 and up to 1000000000.'],
  ['learner.c', [], 'C: an empty list is not allowed. Give from 1 to 30 values, each a number above 0'],
  ['learner.gamma', '0,5', 'Gamma: “0,5” is not allowed. Use a comma only between values'],
  ['learner.kernel', 'cubic', 'Kernel: “cubic” is not allowed. Use one of rbf,'],
  ['learner.kind', 'forest', 'Learner: “forest” is not allowed. Use one of '],
])('rejects %s = %j with the value and the allowed range', (path, value, expected) => {
  expect(validateRecipe(withSetting(svmRecipe, path.split('.'), value)).error).toContain(expected);
});

it('reverts the invalid settings of a draft, and keeps the valid ones', () => {
  const draft = { ...withSetting(svmRecipe, ['learner', 'c'], [1, 'x']), maxSide: 5000, seed: 7 };
  expect(revertInvalidSettings(draft, svmRecipe)).toEqual({ ...svmRecipe, seed: 7 });
  expect(revertInvalidSettings({ ...svmRecipe, features: [{ kind: 'none' }] }, svmRecipe)).toEqual(svmRecipe);
});
