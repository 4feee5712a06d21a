import { Button, Group, Text } from '@mantine/core';
import { IconChecklist } from '@tabler/icons-react';
import { useState } from 'react';
import type { Annotations } from '../../dataset/annotations.ts';
import { type ColumnView, drawSpotCheck, type FillRun, SPOT_CHECK_SIZE } from '../../workspace/fill/cells.ts';
import { EmptyState } from '../components/EmptyState.tsx';
import { workspace } from '../store.ts';
import { Sheet } from './Sheet.tsx';

interface Props {
  run: FillRun;
  view: ColumnView;
  annotations: Annotations;
}

export const QUEUES = {
  ask: {
    title: 'Ask me',
    help: 'These answers would fill most. Each one is learnt as you give it.',
    empty: 'There is no gap left to ask about.',
    list: ({ view }: Props) => view.listQuestions(),
  },
  doubtful: {
    title: 'Doubtful',
    help: 'The images and text contradict these given cells. Each stays as it is unless you change it.',
    empty: 'No given cell is contradicted by its image and text.',
    list: ({ view }: Props) => view.listDoubtful(),
  },
  'spot-check': {
    title: 'Spot check',
    help: `${SPOT_CHECK_SIZE} filled cells, drawn at random. Your answers give an estimate that does not depend on the model’s own.`,
    empty: 'No cell of this column is filled yet.',
    list: ({ run, view, annotations }: Props) => drawSpotCheck(run, view, annotations),
  },
};

/** A list of one column's cells. It stays as it is while they are answered. */
export function CellQueue({ kind, ...props }: Props & { kind: keyof typeof QUEUES }) {
  const { run, view } = props;
  const { title, help, empty, list } = QUEUES[kind];
  const [{ round, order }, setQueue] = useState(() => ({ round: 0, order: list(props) }));
  // Answers about suggestions are the examples that calibrate them, also once the first ten have.
  const [isCalibrating] = useState(kind === 'spot-check' && view.result.hasOnlySuggestions === true);
  if (order.length === 0) {
    return (
      <EmptyState title={empty} icon={IconChecklist}>
        Choose another column, or go back to the sheet.
      </EmptyState>
    );
  }
  return (
    <>
      <Group gap="xs" mih={30}>
        <Text size="sm" c="dimmed">
          {isCalibrating
            ? `${order.length} suggestions, drawn at random. Your answers measure their precision, so that the sure ones can be filled in.`
            : help}
        </Text>
        {kind === 'ask' && (
          <Button size="xs" variant="light" onClick={() => setQueue({ round: round + 1, order: list(props) })}>
            Ask me more
          </Button>
        )}
      </Group>
      <Sheet
        key={round}
        isQueue
        {...{ run, order }}
        views={[view]}
        label={title}
        column={view.result.column}
        onEdit={(edits) =>
          workspace[kind === 'spot-check' && !isCalibrating ? 'answerSpotCheck' : 'checkCells'](run, edits)
        }
      />
    </>
  );
}
