import { Group } from '@mantine/core';
import { useMemo } from 'react';
import { formatInteger } from '../../format.ts';
import explore from '../explore.module.css';
import type { Colouring } from './colouring.ts';
import classes from './map.module.css';

interface Props extends Colouring {
  positioned: readonly number[];
  selection?: readonly number[];
  onSelect: (recordIndices?: number[]) => void;
}

/** Each entry selects its images. */
export function Legend({ markers, markerIndices, positioned, selection, onSelect }: Props) {
  const entries = useMemo(
    () => [...Map.groupBy(positioned, (recordIndex) => markerIndices[recordIndex])].sort(([a], [b]) => a - b),
    [positioned, markerIndices],
  );
  if (entries.length < 2) return null;
  return (
    <Group gap={5} flex="1 1 300px" role="group" aria-label="Legend">
      {entries.map(([marker, members]) => (
        <button
          key={marker}
          className={explore.chip}
          aria-pressed={members === selection}
          onClick={() => onSelect(members === selection ? undefined : members)}
        >
          <span
            className={classes.marker}
            data-shape={markers[marker].shape}
            style={{ background: markers[marker].colour }}
          />
          {markers[marker].name} <small>{formatInteger(members.length)}</small>
        </button>
      ))}
    </Group>
  );
}
