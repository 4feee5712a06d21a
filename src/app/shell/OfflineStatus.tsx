import { VisuallyHidden } from '@mantine/core';
import { IconCloudCheck } from '@tabler/icons-react';
import { useOfflineState } from '../offline.ts';
import classes from './shell.module.css';

const READY_TEXT = 'Ready to work offline';

/** `compact` shows the icon alone. It is no notification, which would cover a button in the middle of the work. */
export function OfflineStatus({ compact }: { compact?: boolean }) {
  const isReady = useOfflineState((state) => state.isReady);
  if (!isReady) return null;
  return (
    <div role="status" className={classes.offline} data-compact={compact} title={compact ? READY_TEXT : undefined}>
      <IconCloudCheck size={18} stroke={1.7} aria-hidden />
      {compact ? <VisuallyHidden>{READY_TEXT}</VisuallyHidden> : <span>{READY_TEXT}</span>}
    </div>
  );
}
