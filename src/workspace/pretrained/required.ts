// Which pretrained models a project is waiting for.
import { listPretrainedModels } from '../../pipeline/presets/pretrained.ts';
import type { PretrainedModelId } from '../../pretrained/catalogue.ts';
import type { Project } from '../../storage/project.ts';
import { getRecipe, listPlannedModels } from '../recipes.ts';

/** Those of `absentIds` that Run needs. */
export function filterPlannedModels(project: Project, absentIds: readonly PretrainedModelId[]): PretrainedModelId[] {
  const { recipeId, editedRecipes, pretrainedModelIds } = project;
  const recipes = recipeId ? [getRecipe(project, recipeId)] : editedRecipes.values();
  const namedIds = [...pretrainedModelIds, ...listPretrainedModels(...recipes)];
  // Planning reads every record, and this is called at every change of the project.
  if (!namedIds.some((id) => absentIds.includes(id))) return [];
  return listPlannedModels(project).filter((id) => absentIds.includes(id));
}
