import { Button, Group, Kbd, Text } from '@mantine/core';
import { Fragment, type ReactNode } from 'react';
import { formatInteger } from '../format.ts';
import classes from './Gallery.module.css';
import type { GalleryCommands } from './use-gallery-commands.ts';

interface Props {
  id: string;
  commands: GalleryCommands;
  actions?: (selected: number[]) => ReactNode;
}

const ANNOTATE_KEYS = [
  ['Y', 'right'],
  ['N', 'wrong'],
];
const ANNOTATE_REMAINING_KEYS = [
  ['A', 'right'],
  ['X', 'wrong'],
];
const KEYS = [
  ['L', 'label'],
  ['E', 'exclude'],
  ['Enter', 'open'],
  ['Space', 'select'],
  ['Shift', 'range'],
];

/** Under a gallery: its keys, or what can be done with the selection. */
export function GalleryBar({ id, commands, actions }: Props) {
  const { canAnnotate } = commands;
  const { size } = commands.selection.selected;
  if (size === 0) {
    return (
      <div className={classes.bar}>
        <div id={id} className={classes.keys}>
          {[...(canAnnotate ? ANNOTATE_KEYS : []), ...KEYS].map(([key, meaning]) => (
            <span key={key}>
              <Kbd size="xs">{key}</Kbd> {meaning}
            </span>
          ))}
        </div>
        {canAnnotate && (
          <>
            <span aria-hidden>Rest in view:</span>
            {ANNOTATE_REMAINING_KEYS.map(([key, word]) => (
              <Fragment key={key}>
                <Kbd size="xs" aria-hidden>
                  {key}
                </Kbd>
                <Button
                  size="compact-xs"
                  variant="default"
                  flex="none"
                  aria-label={`Mark the rest in view ${word}`}
                  aria-keyshortcuts={key}
                  onMouseDown={(event) => event.preventDefault()}
                  onClick={() => commands.annotateRemaining(word === 'right')}
                >
                  {word}
                </Button>
              </Fragment>
            ))}
          </>
        )}
      </div>
    );
  }
  const renderButton = (label: string, onClick: () => void) => (
    <Button size="compact-xs" variant="default" onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <Group id={id} gap={6} className={classes.selectionBar}>
      <Text size="xs" fw={600} mr="auto" role="status">
        {formatInteger(size)} selected
      </Text>
      {canAnnotate && renderButton('Mark right', () => commands.annotateTargets(true))}
      {canAnnotate && renderButton('Mark wrong', () => commands.annotateTargets(false))}
      {renderButton('Label…', commands.labelTargets)}
      {renderButton(commands.areTargetsExcluded() ? 'Restore' : 'Exclude…', commands.toggleTargetExclusion)}
      {actions?.(commands.getTargets())}
      {renderButton('Deselect', commands.clearSelection)}
    </Group>
  );
}
