import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { PRESETS } from '../../pipeline/presets.ts';
import { INITIAL_PROJECT_STATE } from '../../storage/project.ts';
import { applyRecipeRequest, getRecipe, RECIPE_IDS, withSetting } from '../recipes.ts';
import { decodeSettings, encodeSettings } from './link.ts';

const recipe = withSetting(PRESETS['colour-svm'].recipe, ['labels', 'terms'], ['rosé, gold', '赤']);
const encodeJson = (payload) => gzipSync(JSON.stringify(payload)).toString('base64url');
const encodeRecipe = (changes) => encodeJson({ version: 1, recipes: [{ ...recipe, ...changes }] });

it.each(RECIPE_IDS)('carries the whole of %s to a new project', async (recipeId) => {
  const edited = { ...PRESETS[recipeId].recipe, seed: 7 };
  const encoded = await encodeSettings({ recipeId, recipes: [edited] });
  expect(encoded).toMatch(/^[\w-]{1,1500}$/);
  const settings = applyRecipeRequest(INITIAL_PROJECT_STATE, await decodeSettings(encoded));
  expect([settings.recipeId, getRecipe(settings, recipeId)]).toEqual([recipeId, edited]);
});

it('replaces a project’s edits and its chosen recipe with those of an automatic link', async () => {
  const recipes = [PRESETS.classify.recipe, PRESETS.attributes.recipe];
  const current = { recipeId: 'similar', editedRecipes: new Map([['classify', { ...recipes[0], seed: 7 }]]) };
  const request = await decodeSettings(await encodeSettings({ recipes }));
  expect(applyRecipeRequest(current, request)).toEqual({
    recipeId: undefined,
    editedRecipes: new Map(),
    pretrainedModelIds: [],
    usesStoredModels: false,
  });
});

it('never decodes a truncated or altered link as other settings', async () => {
  const encoded = await encodeSettings({ recipes: [recipe] });
  expect((await decodeSettings(encoded)).recipes).toEqual([recipe]);
  // The first characters hold the time stamp of gzip, which has no checksum.
  for (let index = 14; index < encoded.length - 2; index += 7) {
    const altered = `${encoded.slice(0, index)}${encoded[index] === 'A' ? '_' : 'A'}${encoded.slice(index + 1)}`;
    await expect(decodeSettings(altered)).rejects.toThrow('damaged');
    await expect(decodeSettings(encoded.slice(0, index))).rejects.toThrow('damaged');
  }
});

it.each([
  ['no data', '', 'damaged'],
  ['text', 'not base64!', 'damaged'],
  ['other JSON', encodeJson([1]), 'does not hold Sightwords settings'],
  ['a later version', encodeJson({ version: 2 }), 'format version 2'],
  ['a chosen recipe that it lacks', encodeJson({ version: 1, recipeId: 'fill', recipes: [recipe] }), 'does not hold'],
  ['an unknown recipe', encodeRecipe({ id: 'forest' }), 'unknown recipe “forest”'],
  ['another job', encodeRecipe({ job: 'similar' }), 'must have the job “attributes”'],
  ['an unknown setting', encodeRecipe({ learner: { ...recipe.learner, degree: 3 } }), 'unknown setting “degree”'],
  ['a value out of range', encodeRecipe({ maxSide: 1 }), 'Longest side: 1 is not allowed'],
])('rejects a link with %s', async (_, encoded, expected) => {
  await expect(decodeSettings(encoded)).rejects.toThrow(expected);
});
