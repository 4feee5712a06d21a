import { Group, Text, Title } from '@mantine/core';
import { type ReactNode, useDeferredValue } from 'react';
import classes from './layout.module.css';

interface Props {
  title: string;
  summary?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A page under the top bar: a heading row, then a column that fills the window. */
export function Screen({ title, summary, actions, children }: Props) {
  return (
    <div className={classes.screen}>
      <Group gap="xs" mih={32}>
        <Title order={1} fz={20} lts="-0.02em" mr={4}>
          {title}
        </Title>
        <Text component="div" size="sm" c="dimmed" className={classes.summary}>
          {summary}
        </Text>
        {actions && (
          <Group gap="xs" ml="auto">
            {actions}
          </Group>
        )}
      </Group>
      {children}
    </div>
  );
}

/** Metrics on the left, and the images behind them on the right. Each side scrolls by itself. */
export function SideBySide({ side, children, narrow }: { side: ReactNode; children: ReactNode; narrow?: boolean }) {
  // Drawn in a task of its own, so that a new screen never blocks the page for long.
  const hasSide = useDeferredValue(true, false);
  return (
    <div className={classes.sideBySide} data-narrow={narrow}>
      <div className={classes.side}>{hasSide && side}</div>
      {children}
    </div>
  );
}
