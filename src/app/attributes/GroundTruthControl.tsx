import { Button, Group, Text } from '@mantine/core';
import { useState } from 'react';
import type { Dataset } from '../../dataset/dataset.ts';
import { getErrorMessage } from '../../workspace/tasks.ts';
import { FilePicker } from '../components/FilePicker.tsx';
import { useRelevanceSources, workspace } from '../store.ts';

export function GroundTruthControl({ dataset }: { dataset: Dataset }) {
  const { groundTruth } = useRelevanceSources(dataset);
  const [error, setError] = useState<string>();
  function openFile([file]: File[]) {
    setError(undefined);
    workspace.openGroundTruth(dataset, file).catch((cause) => setError(getErrorMessage(cause)));
  }
  return (
    <>
      <Group gap={6} mt={2}>
        <FilePicker
          size="compact-xs"
          variant="default"
          label="Use a truth file"
          accept=".csv,.tsv,.txt,.xlsx,.json,.jsonl"
          onFiles={openFile}
        />
        {(groundTruth ?? dataset.groundTruth) ? (
          <Button
            size="compact-xs"
            variant="default"
            onClick={() => workspace.setGroundTruth(dataset, groundTruth ? null : undefined)}
          >
            {groundTruth ? 'Use only my marks' : 'Use the sample’s answers'}
          </Button>
        ) : (
          <Text size="xs" c="dimmed">
            A table of images and their true values.
          </Text>
        )}
      </Group>
      {error && (
        <Text role="alert" size="xs" c="var(--wrong)">
          {error}
        </Text>
      )}
    </>
  );
}
