import { Button, Group } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { IconArrowBackUp, IconArrowForwardUp, IconRefresh } from '@tabler/icons-react';
import { useMemo } from 'react';
import type { Run } from '../../pipeline/run.ts';
import { countUntrainedChanges } from '../../workspace/annotating.ts';
import { IconButton } from './IconButton.tsx';
import { formatCount } from '../format.ts';
import { dispatch, useIsBusy, useProject, workspace } from '../store.ts';

export function UndoRedo() {
  const [canUndo, canRedo] = useProject(({ undoStack, redoStack }) => [undoStack.length > 0, redoStack.length > 0]);
  return (
    <Group gap={0}>
      <IconButton label="Undo" icon={IconArrowBackUp} disabled={!canUndo} onClick={() => workspace.undoAnnotation()} />
      <IconButton
        label="Redo"
        icon={IconArrowForwardUp}
        disabled={!canRedo}
        onClick={() => workspace.redoAnnotation()}
      />
    </Group>
  );
}

export function ReviewTools({ run }: { run: Run }) {
  const { annotations } = useProject((project) => ({ annotations: project.annotations }));
  const changeCount = useMemo(() => countUntrainedChanges({ annotations }, run), [annotations, run]);
  const canRetrain = !useIsBusy() && changeCount > 0 && !run.applied;
  const retrain = () => dispatch(workspace.retrain(run));
  useHotkeys([['R', () => canRetrain && retrain()]]);
  return (
    <>
      <UndoRedo />
      {!run.applied && (
        <Button
          size="xs"
          variant="light"
          title="Learn from your marks and labels (R)"
          disabled={!canRetrain}
          leftSection={<IconRefresh size={15} aria-hidden />}
          onClick={retrain}
        >
          Retrain{changeCount > 0 && ` on ${formatCount(changeCount, 'change')}`}
        </Button>
      )}
    </>
  );
}
