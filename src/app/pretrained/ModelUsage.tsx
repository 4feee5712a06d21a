// Beside a run's results: which features it relied on, or the offer of a pretrained model where one would help.
import { CloseButton, Text } from '@mantine/core';
import { create } from 'zustand';
import { listPretrainedModels } from '../../pipeline/presets/pretrained.ts';
import type { Run } from '../../pipeline/run.ts';
import { PRETRAINED_MODELS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import { formatModelTitles } from '../../workspace/pretrained/library.ts';
import type { FeatureFraction } from '../../workspace/pretrained/usage.ts';
import { formatPercent } from '../format.ts';
import { dispatch, useProject, workspace } from '../store.ts';
import { ModelOffer } from './ModelOffer.tsx';

interface UsageProps {
  run: Run;
  /** The class, term or column that `fractions` describe. */
  subject?: string;
  fractions?: readonly FeatureFraction[];
}

const formatFraction = ({ modelId, fraction }: FeatureFraction) =>
  `${modelId ? PRETRAINED_MODELS[modelId].title : 'built-in features'} ${formatPercent(fraction)}`;

export function ModelUsage({ run, subject, fractions }: UsageProps) {
  const modelIds = listPretrainedModels(run.model.recipe);
  if (modelIds.length === 0) return null;
  return (
    <Text size="xs" c="dimmed">
      {fractions && fractions.length > 1
        ? `Features used${subject ? ` for “${subject}”` : ''}: ${fractions.map(formatFraction).join(', ')}. Cross-validation sets these weights where there are enough examples.`
        : `Made with the pretrained ${modelIds.length > 1 ? 'models' : 'model'} ${formatModelTitles(modelIds)}.`}
    </Text>
  );
}

/** Until the page is reloaded. Settings still offers the models. */
const useIsDismissed = create(() => false);

/** Accepting runs again with the model. The results on screen stay until that run has finished. */
export function RerunOffer({ modelId, reason }: { modelId: PretrainedModelId; reason: string }) {
  const [imageCount, isUnderWay] = useProject(
    ({ dataset, task, pretrainedModelIds }) =>
      [dataset.images.length, task?.isRun === true && pretrainedModelIds.length > 0] as const,
  );
  const isDismissed = useIsDismissed();
  if (isUnderWay) {
    return (
      <Text size="xs" c="dimmed" role="status">
        These results will be replaced once the pretrained model has seen every image.
      </Text>
    );
  }
  if (isDismissed) return null;
  const actions = <CloseButton aria-label="Hide the offer" onClick={() => useIsDismissed.setState(true, true)} />;
  return (
    <ModelOffer
      {...{ modelId, imageCount, reason, actions }}
      onReady={() => dispatch(workspace.runWithModel(modelId))}
    />
  );
}
