import { Group, Text } from '@mantine/core';

/** `compact` drops the name in a narrow window. */
export function Logo({ compact }: { compact?: boolean }) {
  return (
    <Group gap={8} wrap="nowrap">
      <img src="./favicon.svg" alt="" width={28} height={28} />
      <Text fw={700} fz={17} lts="-0.03em" visibleFrom={compact ? 'md' : undefined}>
        Sightwords
      </Text>
    </Group>
  );
}
