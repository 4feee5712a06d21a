// A small project of drawn stripes with a value in every field, for the tests of saving.
import type { InputFile } from '../dataset/import-dataset.ts';
import { TERMS_COLUMN } from '../dataset/annotations.ts';
import { range } from '../math/arrays.ts';
import { PRESETS, type RecipeId } from '../pipeline/presets.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import { withTerms } from '../workspace/recipes.ts';
import { createWorkspace, type Workspace } from '../workspace/workspace.ts';
import { drawStripes, toPng } from './images.ts';
import { createTestPlatform } from './platform.ts';

const COLOURS = ['red', 'black'];
const VOCABULARY_SIZE = 8;

/** A directory of `count` images with a table, and one unsupported file. Another `seed` changes only the pixels. */
export function createExampleFiles(directory = 'stripes', count = 32, seed = count): InputFile[] {
  const rows = range(count).map((index) => [
    `${485 + index}.png`,
    index % 2 ? 'upright' : 'level',
    `Fine ${index % 5 ? COLOURS[(index >> 1) % 2] : 'plain'} stripes, <b>très</b> fine`,
  ]);
  const images = rows.map(([name], index) => {
    const image = drawStripes(index % 2 ? 0 : Math.PI / 2, index + seed, 32);
    if ((index >> 1) % 2 === 0) for (let offset = 0; offset < image.rgba.length; offset += 4) image.rgba[offset] = 255;
    return { path: `${directory}/${name}`, bytes: new Uint8Array(toPng(image)) };
  });
  const csv = [['image', 'label', 'description'], ...rows].map((row) => `"${row.join('","')}"`).join('\n');
  return [
    ...images,
    { path: `${directory}/stripes.csv`, bytes: new TextEncoder().encode(csv) },
    { path: `${directory}/drawing.psd`, bytes: new Uint8Array(1) },
  ];
}

/** Small vocabularies keep the fixtures small. */
function createSmallRecipe(id: RecipeId): Recipe {
  const { recipe } = PRESETS[id];
  const features = recipe.features.map((feature) =>
    'encoding' in feature ? { ...feature, encoding: { ...feature.encoding, words: VOCABULARY_SIZE } } : feature,
  );
  return withTerms({ ...recipe, features }, COLOURS);
}

/** Opens a project with a run of each recipe, the first model applied to other images, and then annotations. */
export async function openExampleProject(
  recipeIds: readonly RecipeId[],
  workspace = createWorkspace(createTestPlatform()),
): Promise<Workspace> {
  await workspace.openFiles(createExampleFiles());
  for (const id of recipeIds) await workspace.runRecipe(createSmallRecipe(id));
  const { dataset, runs } = workspace.getProject();
  await workspace.applyModels([runs[0].model], createExampleFiles('other', 6));

  const column = TERMS_COLUMN;
  workspace.setRelevance(dataset, { column, value: 'red', recordIds: ['485.png'], isRelevant: true });
  workspace.setRelevance(dataset, {
    column,
    value: '__proto__',
    recordIds: ['490.png'],
    isRelevant: false,
    isAudit: true,
  });
  workspace.setLabels(dataset, [['486.png', 'slanted']]);
  workspace.setGroundTruth(dataset, { name: 'truth.csv', values: new Map([['485.png', ['red']]]) });
  return workspace;
}
