// The notifications that float over every screen. A new one on a topic replaces the last.
import { create } from 'zustand';
import type { TaskOptions } from '../../pipeline/run.ts';
import { getErrorMessage } from '../../workspace/tasks.ts';
import { formatPercent } from '../format.ts';

export type NotificationAction =
  | { readonly label: string; readonly onClick: () => void }
  | { readonly label: string; readonly onDirectory: (files: File[]) => void };

export interface AppNotification {
  readonly title: string;
  readonly text?: string;
  /** A `warning` stays after one of its actions is chosen, until its cause is gone. */
  readonly kind?: 'failure' | 'warning' | 'progress';
  readonly actions?: readonly NotificationAction[];
  /** It has no close button. */
  readonly isPersistent?: boolean;
  /** Called by the close button. */
  readonly onDismiss?: () => void;
}

export const useNotifications = create<{ byTopic: ReadonlyMap<string, AppNotification> }>(() => ({
  byTopic: new Map(),
}));

/** Without `notification`, removes the topic's. */
export function showNotification(topic: string, notification?: AppNotification): void {
  const byTopic = new Map(useNotifications.getState().byTopic);
  if (notification) byTopic.set(topic, notification);
  else if (!byTopic.delete(topic)) return;
  useNotifications.setState({ byTopic });
}

/** Shows the progress of `work` under `title`, then its error, if any, under `errorTitle`. */
export async function runWithNotification(
  { title, errorTitle }: { title: string; errorTitle: string },
  work: (options: TaskOptions) => Promise<void>,
): Promise<void> {
  showNotification('failure');
  showNotification(title, { kind: 'progress', title, isPersistent: true });
  try {
    await work({
      onProgress({ stage, done, total }) {
        const text = total > 0 ? formatPercent(done / total) : stage;
        const shown = useNotifications.getState().byTopic.get(title);
        if (shown && shown.text !== text) showNotification(title, { ...shown, text });
      },
    });
  } catch (error) {
    showNotification('failure', { kind: 'failure', title: errorTitle, text: getErrorMessage(error) });
  } finally {
    showNotification(title);
  }
}
