import { CloseButton, Text } from '@mantine/core';
import { IconAlertTriangle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import classes from './layout.module.css';

/** Says why the import or the run cannot go on. Scripts look for `data-fatal`. */
export function Fatal({ title, children, onClose }: { title: string; children: ReactNode; onClose?: () => void }) {
  return (
    <div role="alert" data-fatal className={classes.callout}>
      <IconAlertTriangle size={18} color="var(--wrong)" aria-hidden />
      <Text component="div" size="sm" flex={1}>
        <strong>{title}.</strong> {children}
      </Text>
      {onClose && <CloseButton size="sm" aria-label="Dismiss" onClick={onClose} />}
    </div>
  );
}
