import { Group, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import classes from './layout.module.css';

interface Props {
  title?: ReactNode;
  /** A line of plain help under the title. */
  help?: ReactNode;
  actions?: ReactNode;
  /** Takes the remaining space, as a gallery needs. */
  fill?: boolean;
  children: ReactNode;
}

export function Panel({ title, help, actions, fill, children }: Props) {
  return (
    <section className={classes.panel} data-fill={fill}>
      {(title ?? actions) && (
        <div>
          <Group gap={6} mih={28}>
            {title && (
              <Title order={2} fz="sm" flex="1 1 90px" className={classes.title}>
                {title}
              </Title>
            )}
            {actions}
          </Group>
          {help && (
            <Text component="div" size="xs" c="dimmed" mt={2}>
              {help}
            </Text>
          )}
        </div>
      )}
      {children}
    </section>
  );
}
