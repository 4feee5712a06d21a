import { Button, Group, Stack, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { getAnnotations, listLabelChoices, matchClasses } from '../../workspace/annotating.ts';
import { formatCount, getRecordName } from '../format.ts';
import { closeDialog, type RecordList } from '../state/dialogs.ts';
import { workspace } from '../store.ts';
import { Dialog } from './Dialog.tsx';

const MAX_SUGGESTIONS = 18;

/** Enter gives what was typed, and Tab completes it. */
export function LabelDialog({ dataset, records, order, column, onDone }: RecordList & { onDone?: () => void }) {
  const [query, setQuery] = useState('');
  const [classes] = useState(() => listLabelChoices(dataset, getAnnotations(workspace.getProject(), dataset), column));
  const { matching, existing } = matchClasses(classes, query);
  const newLabel = existing === undefined ? query.trim() : '';
  const defaultLabel = existing ?? newLabel;

  function applyLabel(label: string) {
    workspace.setLabels(
      dataset,
      order.map((recordIndex) => [records[recordIndex].id, label]),
      column,
    );
    closeDialog('labelling');
    onDone?.();
  }
  const renderChoice = (label: string, text = label) => (
    <Button
      key={label}
      size="compact-sm"
      variant={label && label === defaultLabel ? 'filled' : 'default'}
      fw={500}
      onClick={() => applyLabel(label)}
    >
      {text}
    </Button>
  );
  const subject = order.length === 1 ? getRecordName(records[order[0]]) : formatCount(order.length, 'image');
  return (
    <Dialog
      onClose={() => closeDialog('labelling')}
      title={column === undefined ? `Label ${subject}` : `${column} of ${subject}`}
    >
      <Stack
        component="form"
        gap="sm"
        onSubmit={(event) => {
          event.preventDefault();
          if (defaultLabel) applyLabel(defaultLabel);
        }}
      >
        <TextInput
          autoFocus
          data-autofocus
          aria-label="Label"
          autoComplete="off"
          placeholder="Type a value, then Enter. Tab completes it."
          onKeyDown={(event) => {
            if (event.key !== 'Tab' || event.shiftKey || !newLabel || matching.length === 0) return;
            event.preventDefault();
            setQuery(matching[0]);
          }}
          value={query}
          onChange={({ currentTarget }) => setQuery(currentTarget.value)}
        />
        <Group gap={6}>
          {matching.slice(0, MAX_SUGGESTIONS).map((name) => renderChoice(name))}
          {newLabel && renderChoice(newLabel, `New class “${newLabel}”`)}
          {matching.length > MAX_SUGGESTIONS && (
            <Text size="xs" c="dimmed">
              Type to find the rest
            </Text>
          )}
          {renderChoice('', 'Remove the label')}
        </Group>
      </Stack>
    </Dialog>
  );
}
