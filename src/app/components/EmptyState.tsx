import { Group, Text, ThemeIcon, Title } from '@mantine/core';
import { type Icon, IconPhotoSearch } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import classes from './layout.module.css';

interface Props {
  title: string;
  icon?: Icon;
  /** What to do next. */
  children: ReactNode;
  actions?: ReactNode;
}

export function EmptyState({ title, icon: Symbol = IconPhotoSearch, children, actions }: Props) {
  return (
    <div className={classes.empty}>
      <ThemeIcon variant="light" size={52} radius="xl">
        <Symbol size={26} stroke={1.6} aria-hidden />
      </ThemeIcon>
      <Title order={2} fz="md">
        {title}
      </Title>
      <Text component="div" size="sm" c="dimmed">
        {children}
      </Text>
      {actions && (
        <Group gap="xs" justify="center" mt={4}>
          {actions}
        </Group>
      )}
    </div>
  );
}
