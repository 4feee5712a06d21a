import { useMemo } from 'react';
import { PagedTable } from '../../components/PagedTable.tsx';
import { TextButton } from '../../components/TextButton.tsx';
import { formatInteger, formatPercent } from '../../format.ts';
import classes from '../explore.module.css';
import type { Scene } from './draw.ts';

const GRID_SIZE = 4;

interface Props {
  scene: Scene;
  positioned: readonly number[];
  onSelect: (recordIndices: number[]) => void;
}

/** The map as a grid of areas, each with what it mostly holds. */
export function MapTable({ scene: { layout, markers, markerIndices }, positioned, onSelect }: Props) {
  const areas = useMemo(() => {
    const getGridIndex = (coordinate: number) => Math.min(Math.floor(coordinate * GRID_SIZE), GRID_SIZE - 1) + 1;
    const getAreaName = (recordIndex: number) =>
      `Row ${getGridIndex(layout.y[recordIndex])}, column ${getGridIndex(layout.x[recordIndex])}`;
    return [...Map.groupBy(positioned, getAreaName)].sort(([a], [b]) => a.localeCompare(b));
  }, [layout, positioned]);
  const describeComposition = (members: readonly number[]) =>
    [...Map.groupBy(members, (recordIndex) => markerIndices[recordIndex])]
      .sort((a, b) => b[1].length - a[1].length)
      .slice(0, 3)
      .map(([marker, { length }]) => `${markers[marker].name} (${formatPercent(length / members.length)})`);
  return (
    <div className={classes.scroller}>
      <PagedTable
        label="Areas of the map"
        columns={['Area', 'Mostly', 'Images']}
        textColumns={2}
        rows={areas}
        getCells={([name, members]) => [
          <TextButton onClick={() => onSelect(members)}>{name}</TextButton>,
          describeComposition(members).join(', '),
          formatInteger(members.length),
        ]}
      />
    </div>
  );
}
