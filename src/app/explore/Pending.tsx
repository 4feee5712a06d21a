import { Progress, Stack, Text } from '@mantine/core';
import { TextButton } from '../components/TextButton.tsx';
import type { AsyncValue } from '../use-async-value.ts';

interface Props {
  request: AsyncValue<unknown>;
  /** What is being done, until the worker reports a stage. */
  activity: string;
  /** In the middle of its panel. */
  fill?: boolean;
}

/** The progress of a request, or why it failed. */
export function Pending({ request: { error, progress, retry }, activity, fill }: Props) {
  return (
    <Stack gap={8} {...(fill && { m: 'auto', py: 'lg', w: 300, maw: '100%', ta: 'center' })}>
      <Text size={fill ? 'sm' : 'xs'} c="dimmed" role="status">
        {error ?? `${progress?.stage ?? activity}…`}{' '}
        {error !== undefined && <TextButton onClick={retry}>Try again</TextButton>}
      </Text>
      {fill && error === undefined && (
        <Progress
          size="sm"
          transitionDuration={0}
          aria-label={activity}
          value={progress?.total ? (100 * progress.done) / progress.total : 0}
        />
      )}
    </Stack>
  );
}
