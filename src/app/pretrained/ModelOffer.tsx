import { Button, Group, Text } from '@mantine/core';
import { IconSparkles } from '@tabler/icons-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { PRETRAINED_MODELS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import layout from '../components/layout.module.css';
import { ModelPrompt } from './ModelPrompt.tsx';
import { useModelLibrary, useModelPrompts } from './use-models.ts';

interface Props {
  modelId: PretrainedModelId;
  imageCount?: number;
  /** What the model would add on this screen, in a sentence. */
  reason: ReactNode;
  /** Called once the model that the user got here is ready. For one that was there already, it is a button. */
  onReady?: () => void;
  actions?: ReactNode;
}

/** Offers a model where it would help. It shows nothing while the banner asks for the same model. */
export function ModelOffer({ modelId, imageCount, reason, onReady, actions }: Props) {
  const state = useModelLibrary(({ statuses }) => statuses[modelId].state);
  const isRequired = useModelPrompts(({ requiredIds }) => requiredIds.includes(modelId));
  const [settledCount, setSettledCount] = useState(0);
  // An effect, so that it calls the latest `onReady`, and none after the user has left the screen.
  const reportReady = useEffectEvent(() => state === 'ready' && onReady?.());
  useEffect(() => void (settledCount > 0 && reportReady()), [settledCount]);
  useEffect(() => {
    useModelPrompts.setState(({ offeredIds }) => ({ offeredIds: [...offeredIds, modelId] }));
    return () =>
      useModelPrompts.setState(({ offeredIds }) => ({
        offeredIds: offeredIds.toSpliced(offeredIds.indexOf(modelId), 1),
      }));
  }, [modelId]);

  if (state === 'unknown' || isRequired) return null;
  if (state !== 'ready') {
    return (
      <ModelPrompt
        modelIds={[modelId]}
        imageCount={imageCount}
        actions={actions}
        onSettled={() => setSettledCount((count) => count + 1)}
      >
        {reason}
      </ModelPrompt>
    );
  }
  return (
    onReady && (
      <div className={layout.callout}>
        <IconSparkles size={16} aria-hidden />
        <Group gap={8} flex={1}>
          <Text size="sm" flex="1 1 280px">
            {reason}
          </Text>
          <Button size="xs" onClick={onReady}>
            Use {PRETRAINED_MODELS[modelId].title}
          </Button>
          {actions}
        </Group>
      </div>
    )
  );
}
