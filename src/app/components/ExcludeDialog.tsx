import { Button, Group, Stack, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { formatCount, getRecordName } from '../format.ts';
import { closeDialog, type RecordList } from '../state/dialogs.ts';
import { workspace } from '../store.ts';
import { Dialog } from './Dialog.tsx';

const COMMON_REASONS = ['Duplicate', 'Off topic', 'Ambiguous', 'Poor image'];

/** Asks for the reason. Enter accepts what was typed, even if that is nothing. */
export function ExcludeDialog({ dataset, records, order, onDone }: RecordList & { onDone?: () => void }) {
  const [typedReason, setTypedReason] = useState('');
  function excludeRecords(reason: string) {
    workspace.setExclusions(
      dataset,
      order.map((recordIndex) => [records[recordIndex].id, reason]),
    );
    closeDialog('excluding');
    onDone?.();
  }
  const subject = order.length === 1 ? getRecordName(records[order[0]]) : formatCount(order.length, 'image');
  return (
    <Dialog title={`Exclude ${subject}`} onClose={() => closeDialog('excluding')}>
      <Stack
        component="form"
        gap="sm"
        onSubmit={(event) => {
          event.preventDefault();
          excludeRecords(typedReason);
        }}
      >
        <Group gap={6}>
          <TextInput
            autoFocus
            data-autofocus
            flex={1}
            aria-label="Reason"
            autoComplete="off"
            placeholder="Type a reason, or choose one"
            value={typedReason}
            onChange={({ currentTarget }) => setTypedReason(currentTarget.value)}
          />
          <Button type="submit">Exclude</Button>
        </Group>
        <Group gap={6}>
          {COMMON_REASONS.map((reason) => (
            <Button key={reason} size="compact-sm" variant="default" fw={500} onClick={() => excludeRecords(reason)}>
              {reason}
            </Button>
          ))}
        </Group>
        <Text size="xs" c="dimmed">
          Excluded images stay out of training, figures and exports. No file is touched, and the Data screen can restore
          them.
        </Text>
      </Stack>
    </Dialog>
  );
}
