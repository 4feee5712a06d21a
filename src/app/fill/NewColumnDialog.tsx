import { Button, Checkbox, Group, Stack, TagsInput, Text, TextInput } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { type SyntheticEvent, useMemo, useState } from 'react';
import { findColumnNameError, suggestColumnValues } from '../../workspace/fill/training.ts';
import { Dialog } from '../components/Dialog.tsx';
import { navigate } from '../state/route.ts';
import { dispatch, workspace } from '../store.ts';
import { useDatasetTokeniser } from '../use-tokeniser.ts';

export function NewColumnDialog({ initialName = '', onClose }: { initialName?: string; onClose: () => void }) {
  const [name, setName] = useState(initialName);
  const [values, setValues] = useState<string[]>([]);
  const [typed, setTyped] = useState('');
  const [isMultiLabel, setIsMultiLabel] = useState(false);
  const [error, setError] = useState<string>();
  const [project] = useState(workspace.getProject);
  const tokeniser = useDatasetTokeniser(project.dataset);
  const suggestions = useMemo(() => suggestColumnValues(project, tokeniser), [project, tokeniser]);

  function submitColumn(event: SyntheticEvent) {
    event.preventDefault();
    const nameError = findColumnNameError(workspace.getProject().dataset, name);
    setError(nameError);
    if (nameError) return;
    dispatch(
      workspace.addFillColumn({ name, values: typed.trim() ? [...values, typed.trim()] : values, isMultiLabel }),
    );
    navigate('fill', { column: name.trim(), view: 'values' });
    onClose();
  }

  return (
    <Dialog title="New column" onClose={onClose}>
      <Stack component="form" gap="sm" onSubmit={submitColumn}>
        <TextInput
          data-autofocus
          label="Name"
          placeholder="material"
          error={error}
          value={name}
          onChange={({ currentTarget }) => setName(currentTarget.value)}
        />
        <TagsInput
          label="Values"
          description="Rows whose text names a value teach it, and a pretrained model can suggest it from the picture. You can add more as you label."
          placeholder="Type a value, then Enter"
          value={values}
          onChange={setValues}
          searchValue={typed}
          onSearchChange={setTyped}
          acceptValueOnBlur={false}
        />
        {suggestions.length > 0 && (
          <Group gap={6} role="group" aria-label="Words from the descriptions">
            <Text size="xs" c="dimmed" w="100%">
              From the descriptions:
            </Text>
            {suggestions.map((word) => (
              <Button
                key={word}
                size="compact-xs"
                variant="default"
                radius="xl"
                fw={500}
                disabled={values.includes(word)}
                leftSection={<IconPlus size={12} aria-hidden />}
                onClick={() => setValues([...values, word])}
              >
                {word}
              </Button>
            ))}
          </Group>
        )}
        <Checkbox
          label="A cell may have several values, as in “leather; suede”"
          checked={isMultiLabel}
          onChange={({ currentTarget }) => setIsMultiLabel(currentTarget.checked)}
        />
        <Button type="submit" ml="auto">
          Add the column
        </Button>
      </Stack>
    </Dialog>
  );
}
