import { Group, Kbd, Text } from '@mantine/core';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type CSSProperties, memo, useEffect, useId, useRef } from 'react';
import type { CellEdit, ColumnView, FillRun } from '../../workspace/fill/cells.ts';
import { formatInteger, formatPercent, formatPercentRange, getRecordName } from '../format.ts';
import { Thumbnail } from '../images/Thumbnail.tsx';
import { openDetail } from '../state/dialogs.ts';
import classes from './fill.module.css';
import { SheetCell } from './SheetCell.tsx';
import { useSheetCommands } from './use-sheet-commands.ts';

interface Props {
  run: FillRun;
  views: readonly ColumnView[];
  /** Record indices. Not empty. */
  order: readonly number[];
  label: string;
  /** The column that the cursor starts in. */
  column: string;
  /** For a short list of cells to answer: larger images, and every cell's candidates. */
  isQueue?: boolean;
  onEdit: (edits: CellEdit[]) => void;
  onColumnChange?: (column: string) => void;
}

const PRODUCT_WIDTH = 260;
const COLUMN_WIDTH = 290;

/** A grid that draws only the rows in view. */
export function Sheet({ run, views, order, label, column, isQueue = false, onEdit, onColumnChange }: Props) {
  const { dataset } = run;
  const { records } = dataset;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const header = useRef<HTMLDivElement>(null);
  const seenPositions = useRef(new Set<number>());
  const rowHeight = isQueue ? 124 : 60;
  const headerHeight = header.current?.offsetHeight ?? 0;
  // oxlint-disable-next-line react/incompatible-library -- it concerns only the React compiler, which is not used
  const virtualizer = useVirtualizer({
    count: order.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    scrollMargin: headerHeight,
    scrollPaddingStart: headerHeight,
    overscan: 2,
  });
  const visibleRows = virtualizer.getVirtualItems();
  useEffect(() => {
    const { scrollTop, clientHeight } = scroller.current!;
    for (const { index, start, end } of visibleRows) {
      const centre = (start + end) / 2 - scrollTop;
      if (centre >= headerHeight && centre <= clientHeight) seenPositions.current.add(index);
    }
  });
  const focusGrid = () => scroller.current?.focus({ preventScroll: true });
  useEffect(focusGrid, []);

  const openRecord = (position: number) => openDetail({ dataset, records, order }, position);
  const commands = useSheetCommands({
    ...{ views, order, onEdit, onOpen: openRecord },
    initialColumnIndex: views.findIndex(({ result }) => result.column === column),
    scrollTo: (position) => virtualizer.scrollToIndex(position),
    wasOnScreen: (position) => seenPositions.current.has(position),
    onColumnChange(columnIndex) {
      header.current?.children[columnIndex + 1].scrollIntoView({ block: 'nearest', inline: 'nearest' });
      onColumnChange?.(views[columnIndex].result.column);
    },
  });
  const { position, columnIndex } = commands.cursor;
  const layout = {
    '--columns': `minmax(${PRODUCT_WIDTH}px, 1.2fr) repeat(${views.length}, minmax(${COLUMN_WIDTH}px, 1fr))`,
    '--min-width': `${PRODUCT_WIDTH + views.length * COLUMN_WIDTH}px`,
    '--row-height': `${rowHeight}px`,
  } as CSSProperties;

  return (
    <div className={classes.body}>
      <div
        ref={scroller}
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-multiselectable
        aria-rowcount={order.length + 1}
        aria-activedescendant={
          visibleRows.some(({ index }) => index === position) ? `${id}-${position}-${columnIndex}` : undefined
        }
        aria-describedby={`${id}-keys`}
        className={classes.sheet}
        style={layout}
        {...commands.handlers}
      >
        <div ref={header} role="row" aria-rowindex={1} className={classes.header}>
          <Text role="columnheader" size="sm" fw={650}>
            {formatInteger(order.length)} {order.length === 1 ? 'row' : 'rows'}
          </Text>
          {views.map((view) => (
            <ColumnHeader key={view.result.column} view={view} />
          ))}
        </div>
        <div role="rowgroup" style={{ height: virtualizer.getTotalSize(), position: 'relative' }}>
          {visibleRows.map(({ index: row }) => {
            const record = records[order[row]];
            return (
              <div
                key={row}
                role="row"
                aria-rowindex={row + 2}
                className={classes.row}
                style={{ top: row * rowHeight }}
              >
                <div role="rowheader" className={classes.product} onClick={() => openRecord(row)}>
                  <span>
                    <Thumbnail files={dataset.files} path={record.images[0]} alt="" />
                  </span>
                  <div className={classes.value}>
                    <Text size="xs" fw={600} truncate>
                      {record.key ?? getRecordName(record)}
                    </Text>
                    <Text size="xs" c="dimmed" lineClamp={isQueue ? 4 : 2} lh={1.3}>
                      {record.text?.slice(0, 400)}
                    </Text>
                  </div>
                </div>
                {views.map((view, index) => (
                  <SheetCell
                    key={view.result.column}
                    id={`${id}-${row}-${index}`}
                    {...{ view, commands }}
                    recordIndex={order[row]}
                    position={row}
                    columnIndex={index}
                    showsAlternatives={isQueue}
                    onEditorClose={focusGrid}
                  />
                ))}
              </div>
            );
          })}
        </div>
      </div>
      <Group id={`${id}-keys`} gap="4px 14px" fz="xs" c="dimmed">
        <Group gap={4}>
          {['given', 'filled', 'checked'].map((state) => (
            <span key={state} className={classes.swatch} data-state={state}>
              {state}
            </span>
          ))}
        </Group>
        {KEY_HELP.map(([keys, action]) => (
          <span key={keys}>
            <Kbd size="xs">{keys}</Kbd> {action}
          </span>
        ))}
        <span>Type or paste to change a cell</span>
      </Group>
    </div>
  );
}

const KEY_HELP = [
  ['1 2 3', 'choose'],
  ['Enter', 'it is right'],
  ['Delete', 'leave empty'],
  ['Backspace', 'take back'],
  ['Space', 'open'],
];

/** Memoised, because a summary visits every record. */
const ColumnHeader = memo(function ColumnHeader({ view }: { view: ColumnView }) {
  const { given, checked, filled, empty, estimate, spotCheck } = view.summarise();
  const counts = [`${formatInteger(given)} given`, checked > 0 && `${formatInteger(checked)} checked`];
  counts.push(`${formatInteger(filled)} filled`, `${formatInteger(empty)} left`);
  const formatEstimate = ({ precision, ...interval }: NonNullable<typeof estimate>) =>
    `${formatPercent(precision)} right (${formatPercentRange(interval).replace('%', '')})`;
  return (
    <div role="columnheader">
      <Text size="sm" fw={650} truncate>
        {view.result.column}
      </Text>
      <Text size="xs" c="dimmed">
        {counts.filter(Boolean).join(', ')}
        {estimate && `; about ${formatEstimate(estimate)}`}
        {spotCheck && `. Spot check of ${spotCheck.count}: ${formatEstimate(spotCheck)}`}
        {view.result.reason && `. ${view.result.reason}`}
      </Text>
    </div>
  );
});
