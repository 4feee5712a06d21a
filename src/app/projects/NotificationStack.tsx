import { Box, Button, CloseButton, Group, Text } from '@mantine/core';
import { IconAlertTriangle, IconCircleDashed, IconInfoCircle } from '@tabler/icons-react';
import { FilePicker } from '../components/FilePicker.tsx';
import { type AppNotification, showNotification, useNotifications } from './notifications.ts';
import classes from './projects.module.css';

export function NotificationStack() {
  const byTopic = useNotifications((state) => state.byTopic);
  return (
    <div className={classes.notifications}>
      {[...byTopic].map(([topic, notification]) => (
        <NotificationCard key={topic} notification={notification} onClose={() => showNotification(topic)} />
      ))}
    </div>
  );
}

function NotificationCard({ notification, onClose }: { notification: AppNotification; onClose: () => void }) {
  const { kind, title, text, actions = [], isPersistent, onDismiss } = notification;
  const isAlert = kind === 'failure' || kind === 'warning';
  const onAction = () => kind === 'warning' || onClose();
  return (
    <div
      role={isAlert ? 'alert' : 'status'}
      data-fatal={kind === 'failure' || undefined}
      className={classes.notification}
    >
      {kind === 'progress' && <IconCircleDashed size={18} aria-hidden />}
      {isAlert && <IconAlertTriangle size={18} color="var(--wrong)" aria-hidden />}
      {!kind && <IconInfoCircle size={18} aria-hidden />}
      <Box flex={1}>
        <Text size="sm" fw={600}>
          {title}
        </Text>
        {text && (
          <Text size="sm" c="dimmed">
            {text}
          </Text>
        )}
        {actions.length > 0 && (
          <Group gap={8} mt={10}>
            {actions.map((action, index) => {
              const style = { size: 'xs', variant: index === 0 ? 'filled' : 'default' };
              return 'onClick' in action ? (
                <Button key={action.label} {...style} onClick={() => (onAction(), action.onClick())}>
                  {action.label}
                </Button>
              ) : (
                <FilePicker
                  key={action.label}
                  {...style}
                  directory
                  label={action.label}
                  onFiles={(files) => (onAction(), action.onDirectory(files))}
                />
              );
            })}
          </Group>
        )}
      </Box>
      {!isPersistent && <CloseButton size="sm" aria-label="Dismiss" onClick={() => (onClose(), onDismiss?.())} />}
    </div>
  );
}
