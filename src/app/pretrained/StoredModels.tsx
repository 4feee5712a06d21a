import { Button, Group, Stack, Text, Title } from '@mantine/core';
import prettyBytes from 'pretty-bytes';
import { PRETRAINED_MODEL_IDS, PRETRAINED_MODELS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import { runWithNotification } from '../projects/notifications.ts';
import { useIsBusy, useProject, workspace } from '../store.ts';
import { ModelPrompt } from './ModelPrompt.tsx';
import { useModelLibrary } from './use-models.ts';

const PURPOSES: Record<PretrainedModelId, string> = {
  'dinov2-small': 'learns from a few examples',
  'siglip-base': 'searches by meaning, and labels images from words alone',
};

/** Every pretrained model: a stored one with its size, and any other with the ways to get it. */
export function StoredModels() {
  return (
    <Stack component="section" aria-label="Pretrained models" gap={8}>
      <Title order={3} fz="sm">
        Pretrained models
      </Title>
      {PRETRAINED_MODEL_IDS.map((id) => (
        <ModelRow key={id} id={id} />
      ))}
    </Stack>
  );
}

function ModelRow({ id }: { id: PretrainedModelId }) {
  const status = useModelLibrary(({ statuses }) => statuses[id]);
  const imageCount = useProject(({ dataset }) => dataset.images.length);
  const isBusy = useIsBusy();
  const { title } = PRETRAINED_MODELS[id];
  const summary = (
    <>
      <strong>{title}</strong> {PURPOSES[id]}.
    </>
  );
  const titles = { title: `Removing ${title}`, errorTitle: `${title} was not removed` };
  const removeButton = 'bytes' in status && (
    <Button
      size="xs"
      variant="default"
      aria-label={`Remove ${title}`}
      disabled={isBusy}
      onClick={() => void runWithNotification(titles, () => workspace.removeModel(id))}
    >
      Remove
    </Button>
  );
  if (status.state !== 'ready') {
    return (
      <ModelPrompt modelIds={[id]} imageCount={imageCount} actions={removeButton}>
        {summary}
      </ModelPrompt>
    );
  }
  return (
    <Group gap="xs" wrap="nowrap">
      <div style={{ flex: 1 }}>
        <Text size="sm">{summary}</Text>
        <Text size="xs" c="dimmed">
          {prettyBytes(status.bytes)},{' '}
          {status.storageError ? 'in memory until this tab closes' : 'stored in this browser'}
        </Text>
      </div>
      {removeButton}
    </Group>
  );
}
