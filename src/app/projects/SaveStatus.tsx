import { Text } from '@mantine/core';
import { IconAlertTriangle, IconCircleCheck, IconCircleDashed } from '@tabler/icons-react';
import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { PersistenceState } from '../../workspace/persistence/persistence.ts';
import { IconButton } from '../components/IconButton.tsx';
import { formatPercent } from '../format.ts';
import { workspace } from '../store.ts';
import { showNotification } from './notifications.ts';
import { evictionStore } from './start-projects.ts';
import { createSaveAction, getStorageNotifications } from './storage-notifications.ts';

function getStatus({ failure, missingImages, isSaving, copiedFraction }: PersistenceState) {
  if (failure) return { label: 'Not saved', icon: IconAlertTriangle, c: 'var(--wrong)' };
  if (copiedFraction !== undefined) {
    return { label: `Saving images: ${formatPercent(copiedFraction)}`, icon: IconCircleDashed };
  }
  if (isSaving) return { label: 'Saving', icon: IconCircleDashed };
  if (missingImages) return { label: 'Saved without some images', icon: IconAlertTriangle };
  return { label: 'Saved in this browser', icon: IconCircleCheck };
}

async function explainStatus(): Promise<void> {
  const notifications = getStorageNotifications(true);
  for (const [topic, notification] of notifications) showNotification(topic, notification);
  if (notifications.size > 0) return;
  const isPersistent = isSecureContext && (await navigator.storage.persisted().catch(() => false));
  const eviction = isPersistent ? '' : ' The browser may also remove it by itself when the disk is nearly full.';
  showNotification('explanation', {
    title: 'Your work is saved in this browser as you go',
    text: `Clearing site data or closing a private window removes it.${eviction} A project file is a copy that lasts.`,
    actions: [createSaveAction()],
  });
}

export function SaveStatus() {
  const status = useStore(workspace.persistence.store, useShallow(getStatus));
  const { isEvictable } = useStore(evictionStore);
  return (
    <>
      {isEvictable && (
        <Text size="xs" c="dimmed" ta="right" lh={1.2} w={104} visibleFrom="md">
          The browser may clear saved work
        </Text>
      )}
      <IconButton {...status} size={36} onClick={() => void explainStatus()} />
    </>
  );
}
