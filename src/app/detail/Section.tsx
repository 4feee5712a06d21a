import { Group, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';

export function Section({ title, note, children }: { title: string; note?: ReactNode; children: ReactNode }) {
  return (
    <section>
      <Group justify="space-between" mb={6} gap="xs">
        <Title order={3} fz="sm">
          {title}
        </Title>
        <Text size="xs" c="dimmed">
          {note}
        </Text>
      </Group>
      {children}
    </section>
  );
}
