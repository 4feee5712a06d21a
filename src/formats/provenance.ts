// What a run was made from, so that two hand-ins can be shown to be the same experiment.
import { isPlainObject } from 'es-toolkit';
import { getExclusions } from '../dataset/annotations.ts';
import { hashString } from '../dataset/split.ts';
import { range } from '../math/arrays.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import { countTrainedAnnotations, type Run } from '../pipeline/run.ts';

/** `results.json` has these properties under the same names. */
export interface Provenance {
  /** The id of the preset that the recipe started from. */
  readonly recipe: string;
  /** Of every setting. */
  readonly recipeHash: string;
  /** Of the images, text, labels, given splits and trained annotations. Absent in version 1 runs. */
  readonly dataHash?: string;
  /** Relevance annotations that the model was trained on. */
  readonly trainedAnnotationCount: number;
  /** Labels that were added, changed or removed, outside the validation and test sets. */
  readonly editedTrainingLabelCount: number;
  /** Labels that were changed or removed in the validation or test set, or in data that a model was applied to. */
  readonly editedTestLabelCount: number;
  /** Records that were left out by hand. Absent where there are none. */
  readonly excludedRecordCount?: number;
  /** The table that the run was opened from. Its recipe then says nothing. */
  readonly predictionsFile?: string;
}

/** Independent of the order of the keys. */
function computeRecipeHash(recipe: Recipe): string {
  const json = JSON.stringify(recipe, (_, value: unknown) =>
    isPlainObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
  return range(2)
    .map((seed) => hashString(json, seed).toString(16).padStart(8, '0'))
    .join('');
}

export function getProvenance(run: Run): Provenance {
  const { model, dataset, records, recordIndices, applied, result } = run;
  const edited = records.filter(
    ({ label }, row) => result.job === 'categories' && label !== dataset.records[recordIndices[row]].label,
  );
  const exclusions = getExclusions(run.annotations);
  const testCount = edited.filter(({ split }) => applied || split === 'test' || split === 'validation').length;
  return {
    recipe: model.recipe.id,
    recipeHash: computeRecipeHash(model.recipe),
    dataHash: run.dataHash,
    trainedAnnotationCount: countTrainedAnnotations(run),
    editedTrainingLabelCount: edited.length - testCount,
    editedTestLabelCount: testCount,
    excludedRecordCount: dataset.records.filter(({ id }) => exclusions.has(id)).length || undefined,
    predictionsFile: model.predictionsFile,
  };
}
