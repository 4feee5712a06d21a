import { Text } from '@mantine/core';
import { formatCount } from '../format.ts';

export function ImageCount({ count }: { count: number }) {
  return (
    <Text size="xs" c="dimmed" role="status">
      {formatCount(count, 'image')}
    </Text>
  );
}
