// Asks for the pretrained models that an address, a project, a model file or a waiting task needs.
import { Box, Button } from '@mantine/core';
import { type ComponentProps, useLayoutEffect, useState } from 'react';
import { PRESETS } from '../../pipeline/presets.ts';
import { listPretrainedModels } from '../../pipeline/presets/pretrained.ts';
import { PRETRAINED_MODEL_IDS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import { getSelectedRuns } from '../../workspace/history.ts';
import { formatModelTitles } from '../../workspace/pretrained/library.ts';
import { filterPlannedModels } from '../../workspace/pretrained/required.ts';
import { listRequestedModels } from '../../workspace/recipes.ts';
import { useNotifications } from '../projects/notifications.ts';
import { LINK_REQUEST } from '../state/address.ts';
import { useProject, workspace } from '../store.ts';
import { ModelPrompt } from './ModelPrompt.tsx';
import { useModelIds, useModelLibrary, useModelPrompts } from './use-models.ts';

interface Props extends Pick<ComponentProps<typeof ModelPrompt>, 'imageCount' | 'actions'> {
  neededIds: readonly PretrainedModelId[];
  className?: string;
}

const useUnreadyIds = () => useModelIds(({ state }) => state !== 'ready' && state !== 'unknown');

/** Also shows the progress or the error of a model whose offer has left the screen. */
function ModelBanner({ neededIds, className, imageCount, actions }: Props) {
  const { modelFileIds, offeredIds } = useModelPrompts();
  const hasModelFile = useNotifications(({ byTopic }) => byTopic.has('model'));
  const activeIds = useModelIds((status) => status.state === 'loading' || 'error' in status);
  const unreadyIds = useUnreadyIds();
  const requiredIds = unreadyIds.filter((id) => neededIds.includes(id) || (hasModelFile && modelFileIds.includes(id)));
  const requiredKey = requiredIds.join();
  useLayoutEffect(() => {
    useModelPrompts.setState({ requiredIds: PRETRAINED_MODEL_IDS.filter((id) => requiredKey.includes(id)) });
  }, [requiredKey]);
  const optionalIds = activeIds.filter((id) => !requiredIds.includes(id) && !offeredIds.includes(id));
  return (
    <>
      {requiredIds.length > 0 && (
        <Box className={className}>
          <ModelPrompt isRequired modelIds={requiredIds} imageCount={imageCount} actions={actions}>
            <strong>
              This needs the pretrained {requiredIds.length > 1 ? 'models' : 'model'} {formatModelTitles(requiredIds)}.
            </strong>
          </ModelPrompt>
        </Box>
      )}
      {optionalIds.length > 0 && (
        <Box className={className}>
          <ModelPrompt modelIds={optionalIds} imageCount={imageCount}>
            You can go on working without {formatModelTitles(optionalIds)}.
          </ModelPrompt>
        </Box>
      )}
    </>
  );
}

export function StartModelBanner() {
  return <ModelBanner neededIds={listRequestedModels(LINK_REQUEST)} />;
}

export function ProjectModelBanner({ className }: Pick<Props, 'className'>) {
  const unreadyIds = useUnreadyIds();
  const awaitedIds = useModelLibrary((state) => state.awaitedIds.flat());
  const plannedIds = useProject((project) => filterPlannedModels(project, unreadyIds));
  const runIds = useProject((project) =>
    listPretrainedModels(...getSelectedRuns(project).map(({ model }) => model.recipe)),
  );
  const imageCount = useProject(({ dataset }) => dataset.images.length);
  const isInPreset = useProject(
    ({ recipeId }) => recipeId && listPretrainedModels(PRESETS[recipeId].recipe).length > 0,
  );
  // The results of a run can be read without its models. Whatever else needs one asks again.
  const [areRunsDismissed, setRunsDismissed] = useState(false);
  const neededIds = [...plannedIds, ...awaitedIds, ...(areRunsDismissed ? [] : runIds)];

  function continueWithoutModels() {
    if (awaitedIds.length > 0) workspace.cancelTask();
    const { pretrainedModelIds } = workspace.getProject();
    if (plannedIds.length > 0)
      workspace.setPretrainedModels(pretrainedModelIds.filter((id) => !plannedIds.includes(id)));
    setRunsDismissed(true);
  }
  const actions = !isInPreset && neededIds.some((id) => unreadyIds.includes(id)) && (
    <Button size="xs" variant="default" onClick={continueWithoutModels}>
      Go on without
    </Button>
  );
  return <ModelBanner neededIds={neededIds} className={className} imageCount={imageCount} actions={actions} />;
}
