import { expect, it } from 'vitest';
import { PRESETS } from '../../pipeline/presets.ts';
import { parseRecipe } from '../../pipeline/recipe.ts';
import { withSetting } from '../recipes.ts';
import { findDifferingSettings, listSections } from './sections.ts';

function listLeafPaths(value, path = []) {
  const isBranch = Array.isArray(value) ? path.at(-1) === 'features' : value instanceof Object;
  return isBranch
    ? Object.entries(value).flatMap(([key, child]) => listLeafPaths(child, [...path, key]))
    : [path.join('.')];
}
const listSettingPaths = (recipe) =>
  listSections(recipe).flatMap(({ settings }) => settings.map(({ path }) => path.join('.')));
const getDifferences = (...recipes) =>
  Object.fromEntries(findDifferingSettings(recipes).map(({ name, cells }) => [name, cells]));

it.each(Object.keys(PRESETS))('lists every setting of %s', (id) => {
  const recipe = parseRecipe(PRESETS[id].recipe);
  expect(listSettingPaths(recipe).sort()).toEqual(
    listLeafPaths(recipe)
      .filter((path) => !/\b(id|job|kind)$/.test(path))
      .sort(),
  );
});

it('omits the settings of k-means once a vocabulary is imported, and shows the vocabulary as a difference', () => {
  const { recipe } = PRESETS['scenes-bow'];
  const imported = withSetting(recipe, ['features', '0', 'encoding', 'vocabulary'], [[1], [2]]);
  expect(listSettingPaths(imported)).not.toContain('features.0.encoding.words');
  expect(listSettingPaths(recipe)).toContain('features.0.encoding.words');
  expect(Object.values(getDifferences(recipe, imported))).toEqual([[undefined, '2 rows']]);
});

it('lists only the settings that differ, by their titles', () => {
  const { recipe } = PRESETS['bags-bayes'];
  const [sift, text] = recipe.features;
  const other = {
    ...recipe,
    features: [{ ...sift, encoding: { ...sift.encoding, levels: 2 } }, text],
    learner: { kind: 'linear-svm', lambda: 1 },
  };
  expect(getDifferences(recipe, recipe)).toEqual({});
  expect(getDifferences(recipe, other)).toEqual({
    'Keypoint SIFT › Encoding › Pyramid levels': ['1', '2'],
    Learner: ['Naive Bayes', 'Linear SVM'],
  });
  expect(getDifferences(recipe, { ...recipe, features: [sift] })).toEqual({
    Features: [expect.stringMatching(/^Keypoint SIFT, \w/), 'Keypoint SIFT'],
  });
});
