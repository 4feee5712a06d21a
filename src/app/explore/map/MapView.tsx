import { Button, NativeSelect } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { IconMap, IconTable } from '@tabler/icons-react';
import { useMemo, useState } from 'react';
import { findIndices } from '../../../math/arrays.ts';
import type { MapLayout } from '../../../pipeline/explore/map-layout.ts';
import type { JobRun } from '../../../pipeline/run.ts';
import type { Scope } from '../../../workspace/explore/scope.ts';
import { EmptyState } from '../../components/EmptyState.tsx';
import { Gallery } from '../../components/Gallery.tsx';
import { IconButton } from '../../components/IconButton.tsx';
import { Panel } from '../../components/Panel.tsx';
import { formatCount } from '../../format.ts';
import { openLabelDialog, useDialogs } from '../../state/dialogs.ts';
import { setParams, useRoute } from '../../state/route.ts';
import { workspace } from '../../store.ts';
import { useAsyncValue } from '../../use-async-value.ts';
import classes from '../explore.module.css';
import { ImageCount } from '../ImageCount.tsx';
import { Pending } from '../Pending.tsx';
import { WithNeighbours } from '../WithNeighbours.tsx';
import { listColourings } from './colouring.ts';
import { Legend } from './Legend.tsx';
import { MapCanvas } from './MapCanvas.tsx';
import { MapTable } from './MapTable.tsx';

export function MapView({ scope }: { scope: Scope }) {
  return <WithNeighbours dataset={scope.dataset}>{(run) => <MapLoader {...{ scope, run }} />}</WithNeighbours>;
}

function MapLoader({ scope, run }: { scope: Scope; run: JobRun<'similar'> }) {
  const request = useAsyncValue(['map', run.id], (options) => workspace.layOutMap(run, options), { isCached: true });
  if (request.value) return <CollectionMap key={run.id} scope={scope} layout={request.value} />;
  return (
    <Panel fill>
      <Pending fill request={request} activity="Laying out the map" />
    </Panel>
  );
}

/** Whether `event` is an L that neither a dialog, a field nor a selection within the gallery has a claim to. */
function isRegionLabelKey({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent): boolean {
  if (key.toLowerCase() !== 'l' || ctrlKey || metaKey || altKey) return false;
  if (Object.values(useDialogs.getState()).some(Boolean)) return false;
  const isTyping = (target as Element).matches('input:not([type=radio]), select, textarea');
  return !isTyping && !document.querySelector('[role=gridcell][aria-selected=true]');
}

function CollectionMap({ scope, layout }: { scope: Scope; layout: MapLayout }) {
  const { dataset } = scope;
  const [selection, onSelect] = useState<number[]>();
  const [showsTable, setShowsTable] = useState(false);
  const requestedColouring = useRoute(({ params }) => params.get('colour'));
  const choices = useMemo(() => listColourings(scope), [scope]);
  const choice = choices.find(({ value }) => value === requestedColouring) ?? choices[0];
  const colouring = useMemo(() => choice.createColouring(), [choice]);
  const positioned = useMemo(() => findIndices(layout.x, Number.isFinite), [layout]);
  const scene = useMemo(
    () => ({ ...colouring, layout, selected: selection && new Set(selection) }),
    [colouring, layout, selection],
  );
  const listed = selection ?? positioned;

  const labelRegion = () => openLabelDialog({ dataset, records: dataset.records, order: listed });
  // In the capture phase, before the gallery labels the one image at its cursor.
  useWindowEvent(
    'keydown',
    (event) => {
      if (!selection?.length || !isRegionLabelKey(event)) return;
      event.preventDefault();
      event.stopPropagation();
      labelRegion();
    },
    true,
  );

  const tools = (
    <>
      {choices.length > 1 && (
        <NativeSelect
          size="xs"
          maw={240}
          aria-label="Colour by"
          data={choices.map(({ value, label }) => ({ value, label: `Colour by ${label}` }))}
          value={choice.value}
          onChange={({ currentTarget }) => setParams({ colour: currentTarget.value })}
        />
      )}
      <IconButton
        label={showsTable ? 'Show as a map' : 'Show as a table'}
        icon={showsTable ? IconMap : IconTable}
        onClick={() => setShowsTable(!showsTable)}
      />
    </>
  );
  const clearButton = (
    <Button size="compact-xs" variant="default" onClick={() => onSelect(undefined)}>
      Show all
    </Button>
  );
  return (
    <div className={classes.split}>
      <Panel
        fill
        title="Map"
        help="Drag around images to list and label them. Scroll to zoom, and Shift-drag to move."
        actions={tools}
      >
        {showsTable ? (
          <MapTable {...{ scene, positioned, onSelect }} />
        ) : (
          <MapCanvas {...{ dataset, scene, listed, onSelect }}>
            <Legend {...colouring} {...{ positioned, selection, onSelect }} />
          </MapCanvas>
        )}
      </Panel>
      <Panel
        fill
        title={selection ? 'Selected' : 'All images'}
        actions={
          <>
            <ImageCount count={listed.length} /> {selection && clearButton}
          </>
        }
      >
        {selection && selection.length > 0 && (
          <Button size="xs" flex="none" title="Give them all one label (L)" aria-keyshortcuts="L" onClick={labelRegion}>
            Label {formatCount(selection.length, 'image')}
          </Button>
        )}
        <Gallery
          key={`${listed.length} ${listed[0]}`}
          dataset={dataset}
          records={dataset.records}
          order={listed}
          label="Images on the map"
          tileSize={92}
          empty={<EmptyState title="Nothing lies there">Drag around some dots or pictures on the map.</EmptyState>}
        />
      </Panel>
    </div>
  );
}
