import { Button, Group, Text } from '@mantine/core';
import { useState } from 'react';
import type { FileInput } from '../../workspace/importing.ts';
import { Dialog } from '../components/Dialog.tsx';
import { navigate } from '../state/route.ts';
import { useProject, workspace } from '../store.ts';
import { openInput, usePageDrop } from './file-drop.ts';
import classes from './start.module.css';

/** Handles a drop while a project is open, and asks what it is for. */
export function PageDrop() {
  const name = useProject(({ dataset }) => dataset.name);
  const [dropped, setDropped] = useState<{ input: FileInput; resolve: (importing: Promise<void>) => void }>();
  const isDragging = usePageDrop((input) => new Promise((resolve) => setDropped({ input, resolve })));
  if (!dropped) return isDragging && <div className={classes.outline} />;
  const createHandler = (importInput: (input: FileInput) => Promise<void>) => () => {
    setDropped(undefined);
    navigate('data');
    dropped.resolve(importInput(dropped.input));
  };
  return (
    <Dialog title="What are these files for?" onClose={() => setDropped(undefined)}>
      <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
        Add them to “{name}”, keeping your marks and labels, or open them by themselves.
      </Text>
      <Group gap="xs" justify="flex-end" mt="md">
        <Button variant="default" onClick={createHandler(openInput)}>
          Open as new data
        </Button>
        <Button data-autofocus onClick={createHandler(workspace.addFiles)}>
          Add to this data
        </Button>
      </Group>
    </Dialog>
  );
}
