import { Button, Group, Progress, Text } from '@mantine/core';
import { formatInteger } from '../format.ts';
import { useWorkspace, workspace } from '../store.ts';

/** The bar does not move while the total is unknown: animation would take CPU time from the import. */
export function ImportProgress() {
  const progress = useWorkspace(({ importTask }) => importTask?.stages.at(-1));
  if (!progress) return null;
  const { stage, done, total } = progress;
  return (
    <Group gap="sm" wrap="nowrap" w="100%" maw={440}>
      <Text size="sm" fw={600} role="status" flex="none">
        {stage}
      </Text>
      <Progress value={total > 0 ? (100 * done) / total : 0} flex={1} transitionDuration={0} aria-label={stage} />
      <Text size="xs" c="dimmed" style={{ fontVariantNumeric: 'tabular-nums' }}>
        {done > 0 && formatInteger(done)}
        {total > 0 && ` of ${formatInteger(total)}`}
      </Text>
      <Button variant="default" size="compact-sm" flex="none" onClick={() => workspace.cancelImport()}>
        Stop
      </Button>
    </Group>
  );
}
