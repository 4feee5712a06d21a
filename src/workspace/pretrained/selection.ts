// Which pretrained models a project uses.
import { difference, union } from 'es-toolkit';
import { PRETRAINED_MODEL_IDS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import { selectPretrainedModels } from '../recipes.ts';
import { runPlanned } from '../running.ts';
import type { WorkspaceContext, WorkspaceCore } from '../store.ts';

function updateModels({ getProject, updateProject }: WorkspaceCore, modelIds: readonly PretrainedModelId[]): void {
  const sortedIds = PRETRAINED_MODEL_IDS.filter((id) => modelIds.includes(id));
  updateProject({ ...selectPretrainedModels(getProject(), sortedIds), neighbourRun: undefined });
}

/** Later runs use exactly `modelIds`, whichever models are stored. */
export function setPretrainedModels(core: WorkspaceCore, modelIds: readonly PretrainedModelId[]): void {
  core.updateProject({ usesStoredModels: false });
  updateModels(core, modelIds);
}

export function addPretrainedModel(core: WorkspaceCore, modelId: PretrainedModelId): void {
  updateModels(core, union(core.getProject().pretrainedModelIds, [modelId]));
}

/** Runs again with the model. The selected runs stay on screen until then. */
export function runWithModel(context: WorkspaceContext, modelId: PretrainedModelId) {
  addPretrainedModel(context, modelId);
  return runPlanned(context);
}

/** Where a project `usesStoredModels`, a model joins it once it is ready, and leaves it when the user removes it. */
export function followStoredModels(core: WorkspaceCore): void {
  function synchronise(removedIds: readonly PretrainedModelId[] = []): void {
    const { project } = core.store.getState();
    if (!project?.usesStoredModels) return;
    const currentIds = project.pretrainedModelIds;
    const modelIds = union(difference(currentIds, removedIds), core.pretrained.listReadyModels());
    if (modelIds.join() !== currentIds.join()) updateModels(core, modelIds);
  }
  core.store.subscribe(({ project }, previous) => project?.id !== previous.project?.id && synchronise());
  core.pretrained.store.subscribe(({ statuses }, previous) =>
    synchronise(
      PRETRAINED_MODEL_IDS.filter((id) => statuses[id].state === 'missing' && 'bytes' in previous.statuses[id]),
    ),
  );
}
