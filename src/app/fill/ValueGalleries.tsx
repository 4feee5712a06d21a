import { Kbd, UnstyledButton } from '@mantine/core';
import { useMemo, useState } from 'react';
import { findIndices } from '../../math/arrays.ts';
import type { ColumnView, FillRun } from '../../workspace/fill/cells.ts';
import { CaptionLine } from '../components/Caption.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { Gallery } from '../components/Gallery.tsx';
import { Panel } from '../components/Panel.tsx';
import { SideBySide } from '../components/Screen.tsx';
import { formatInteger, formatPercent } from '../format.ts';
import { setParams, useRoute } from '../state/route.ts';
import { useProject, workspace } from '../store.ts';
import classes from './fill.module.css';

const KEY_COUNT = 9;
const EMPTY_GALLERY = '';

/** By project and column, the values in the order of their number keys. A value keeps the key that it first got. */
const keyedValues = new Map<string, string[]>();

function assignKeys(scope: string, values: readonly string[]): string[] {
  const assigned = [...new Set([...(keyedValues.get(scope) ?? []), ...values])].slice(0, KEY_COUNT);
  keyedValues.set(scope, assigned);
  return assigned;
}

interface Props {
  run: FillRun;
  view: ColumnView;
}

/** A column as one gallery for each value. */
export function ValueGalleries({ run, view }: Props) {
  const projectId = useProject(({ id }) => id);
  const galleries = useMemo(() => {
    const gaps = findIndices(
      run.dataset.records,
      (_, recordIndex) =>
        !view.getCell(recordIndex).value && !view.getSuggestion(recordIndex) && !view.isExcluded(recordIndex),
    );
    return new Map([...view.listByValue(), [EMPTY_GALLERY, gaps]]);
  }, [run.dataset, view]);
  const values = [...galleries.keys()];
  const keys = assignKeys(`${projectId} ${view.result.column}`, values.filter(Boolean));
  const requested = useRoute(({ params }) => params.get('value'));
  const [initialValue] = useState(() =>
    view.result.reason && !view.result.hasOnlySuggestions ? EMPTY_GALLERY : values[0],
  );
  const value = values.find((other) => other === requested) ?? initialValue;
  const side = (
    <Panel title={view.result.column} help={view.result.reason}>
      <div className={classes.values}>
        {[...new Set([EMPTY_GALLERY, ...keys, ...values])].map((other) => (
          <UnstyledButton key={other} aria-pressed={other === value} onClick={() => setParams({ value: other })}>
            {keys.includes(other) && <Kbd size="xs">{keys.indexOf(other) + 1}</Kbd>}
            <span className={classes.value}>{other || 'Left empty'}</span>
            <span className={classes.note}>{formatInteger(galleries.get(other)?.length ?? 0)}</span>
          </UnstyledButton>
        ))}
      </div>
    </Panel>
  );
  return (
    <SideBySide narrow side={side}>
      <ValueGallery key={value} {...{ run, view, value, keys }} members={galleries.get(value) ?? []} />
    </SideBySide>
  );
}

function ValueGallery({
  run,
  view,
  value,
  keys,
  members,
}: Props & { value: string; keys: string[]; members: number[] }) {
  const { dataset } = run;
  const { column } = view.result;
  // Images keep their positions while they are checked and the column is trained again.
  const [order] = useState(members);

  function onKey(key: string, recordIndices: number[]): boolean {
    const keyedValue = /^[1-9]$/.test(key) ? keys.at(Number(key) - 1) : undefined;
    if (key !== 'y' && keyedValue === undefined) return false;
    const edits = recordIndices.map((recordIndex) => ({
      ...{ column, recordIndex },
      value: keyedValue ?? (view.getSuggestion(recordIndex) ?? view.getCell(recordIndex)).value,
    }));
    workspace.checkCells(
      run,
      edits.filter((edit) => edit.value),
    );
    return true;
  }

  function renderCaption(recordIndex: number) {
    const cell = view.getCell(recordIndex);
    if (cell.state === 'empty') {
      const likeliest = view.getCandidates(recordIndex).at(0);
      return view.isNovel(recordIndex) ? 'none of these' : likeliest && `${likeliest.value}?`;
    }
    const note = cell.state === 'filled' ? formatPercent(Math.min(cell.confidence, 0.99)) : cell.state;
    return <CaptionLine value={note}>{cell.value || 'empty'}</CaptionLine>;
  }

  return (
    <Panel
      fill
      title={value || 'Left empty'}
      help={`${value ? 'The least sure first. Y says that an image is right. ' : ''}A number key or L gives a value.`}
    >
      <Gallery
        autoFocus
        {...{ dataset, order, column, onKey }}
        records={dataset.records}
        label={`${column}: ${value || 'left empty'}`}
        caption={renderCaption}
        empty={<EmptyState title="No row has this value">Choose another on the left.</EmptyState>}
      />
    </Panel>
  );
}
