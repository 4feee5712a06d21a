import { Group, Stack, Text, Title } from '@mantine/core';
import { IconCircleCheckFilled, IconCircleDashed } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Screen } from '../components/Screen.tsx';
import { useIsBusy, useProject } from '../store.ts';
import { formatProgress } from './ProgressLine.tsx';

/** A results screen without results: the stages while work is under way, and otherwise `children`. */
export function AwaitingRun({ title, children }: { title: string; children: ReactNode }) {
  return <Screen title={title}>{useIsBusy() ? <Stages /> : children}</Screen>;
}

function Stages() {
  const stages = useProject(({ task }) => task?.stages ?? []);
  return (
    <Stack gap="sm" w={440} maw="100%" mx="auto" mt="14vh">
      <Title order={2} fz="lg">
        Learning from your images
      </Title>
      <Text size="sm" c="dimmed" mb="xs">
        All of it happens in this browser. Later runs reuse these steps, so they are quicker.
      </Text>
      {stages.map((progress, index) => {
        const isDone = index < stages.length - 1;
        const Icon = isDone ? IconCircleCheckFilled : IconCircleDashed;
        return (
          <Group key={progress.stage} gap="xs" wrap="nowrap">
            <Icon size={20} color="var(--accent)" role="img" aria-label={isDone ? 'Done' : 'Under way'} />
            <Text size="sm" fw={isDone ? 400 : 600} flex={1}>
              {progress.stage}
            </Text>
            <Text size="xs" c="dimmed">
              {!isDone && formatProgress(progress)}
            </Text>
          </Group>
        );
      })}
    </Stack>
  );
}
