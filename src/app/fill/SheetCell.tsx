import { IconCheck } from '@tabler/icons-react';
import { useId, useRef } from 'react';
import type { ColumnView } from '../../workspace/fill/cells.ts';
import { formatPercent } from '../format.ts';
import classes from './fill.module.css';
import type { SheetCommands } from './use-sheet-commands.ts';

interface Props {
  id: string;
  view: ColumnView;
  recordIndex: number;
  position: number;
  columnIndex: number;
  commands: SheetCommands;
  /** Shows the candidates that contradict a given value. */
  showsAlternatives: boolean;
  onEditorClose: () => void;
}

export function SheetCell({ id, view, recordIndex, position, columnIndex, commands, ...props }: Props) {
  const { cursor } = commands;
  const isCursor = cursor.position === position && cursor.columnIndex === columnIndex;
  const cell = view.getCell(recordIndex);
  const isOpen = cell.state === 'empty' || (props.showsAlternatives && cell.state !== 'checked');
  const candidates = isCursor ? cursor.candidates : view.getCandidates(recordIndex).map(({ value }) => value);
  const content = (
    <>
      {cell.state === 'checked' && <IconCheck size={14} color="var(--accent)" role="img" aria-label="Checked" />}
      {cell.value && <span className={classes.value}>{cell.value}</span>}
      {(isOpen || (isCursor && cell.state === 'filled')) &&
        candidates.map(
          (value, rank) =>
            value !== cell.value && (
              // The keys 1 to 3 do the same.
              <span
                key={value}
                className={classes.candidate}
                title={value}
                onClick={() => commands.writeAndAdvance(value)}
              >
                <kbd>{rank + 1}</kbd>
                <span className={classes.value}>{value}</span>
              </span>
            ),
        )}
      {cell.state === 'filled' && (
        <span className={classes.note}>
          {cell.source === 'mined' && 'in the text · '}
          {formatPercent(Math.min(cell.confidence, 0.99))}
        </span>
      )}
      {cell.state === 'empty' && view.isNovel(recordIndex) && <span className={classes.note}>none of these</span>}
    </>
  );
  return (
    <div
      id={id}
      role="gridcell"
      className={classes.cell}
      aria-selected={commands.isSelected(position, columnIndex)}
      data-state={cell.state}
      data-cursor={isCursor || undefined}
      onMouseDown={({ shiftKey }) => {
        if (isCursor) return;
        commands.commitDraft();
        commands.moveTo(position, columnIndex, shiftKey);
      }}
      onDoubleClick={() => cursor.draft === undefined && isCursor && commands.startEditing()}
    >
      {isCursor && cursor.draft !== undefined ? (
        <Editor {...{ view, commands }} initialValue={cell.value} onClose={props.onEditorClose} />
      ) : (
        content
      )}
    </div>
  );
}

interface EditorProps extends Pick<Props, 'view' | 'commands'> {
  initialValue: string;
  onClose: () => void;
}

function Editor({ view, commands, initialValue, onClose }: EditorProps) {
  const listId = useId();
  const isClosing = useRef(false);
  const { draft = '' } = commands.cursor;
  return (
    <>
      <input
        autoFocus
        aria-label={view.result.column}
        list={listId}
        value={draft}
        onChange={({ currentTarget }) => commands.setDraft(currentTarget.value)}
        onBlur={() => isClosing.current || commands.commitDraft()}
        onKeyDown={(event) => {
          if (!['Enter', 'Tab', 'Escape'].includes(event.key) || event.nativeEvent.isComposing) return;
          event.preventDefault();
          isClosing.current = true;
          if (event.key === 'Escape' || (!draft && !initialValue)) commands.setDraft(undefined);
          else commands.writeAndAdvance(draft);
          onClose();
        }}
      />
      <datalist id={listId}>
        {view.result.values.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
}
