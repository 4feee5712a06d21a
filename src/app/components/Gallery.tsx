import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useId, useLayoutEffect, useRef } from 'react';
import { getLabel } from '../../dataset/annotations.ts';
import { range } from '../../math/arrays.ts';
import { getRecordName } from '../format.ts';
import type { RecordList } from '../state/dialogs.ts';
import { useExclusions, useLabelEdits } from '../store.ts';
import { useElementWidth } from '../use-element-width.ts';
import classes from './Gallery.module.css';
import { GalleryBar } from './GalleryBar.tsx';
import { Tile } from './Tile.tsx';
import { type GalleryHandlers, useGalleryCommands } from './use-gallery-commands.ts';

interface Props extends RecordList, GalleryHandlers {
  /** The accessible name. */
  label: string;
  /** Shown when `order` is empty. It should say what to do next. */
  empty: ReactNode;
  /** By default, the label or else the file's name. */
  caption?: (recordIndex: number, position: number) => ReactNode;
  captionLines?: number;
  /** The minimum width of a tile, in pixels. */
  tileSize?: number;

  /** A position to highlight and scroll to. */
  highlightedPosition?: number;
  /** More buttons for the selected records. */
  actions?: (selected: number[]) => ReactNode;
  autoFocus?: boolean;
  /** Its images are about to change. */
  busy?: boolean;
}

const GAP = 8;
const LINE_HEIGHT = 17;
const CAPTION_PADDING = 10;
/** An image counts as visible with at most this fraction scrolled out of view. */
const MAX_HIDDEN_FRACTION = 0.25;

/** A grid of images that draws only the rows in view. It fills its parent, which must be a flex column. */
export function Gallery(props: Props) {
  return props.order.length > 0 ? <Grid {...props} /> : props.empty;
}

function Grid(props: Props) {
  const {
    dataset,
    records,
    order,
    label,
    caption,
    captionLines = 1,
    tileSize = 124,
    relevance,
    highlightedPosition,
  } = props;
  const id = useId();
  const labels = useLabelEdits(dataset);
  const exclusions = useExclusions(dataset);
  const { ref, width } = useElementWidth();
  const scroller = useRef<HTMLDivElement>(null);
  const columnCount = Math.max(2, Math.floor((width + GAP) / (tileSize + GAP)));
  const rowHeight = Math.round((width + GAP) / columnCount) + captionLines * LINE_HEIGHT + CAPTION_PADDING;
  const rowCount = Math.ceil(order.length / columnCount);

  // oxlint-disable-next-line react/incompatible-library -- it concerns only the React compiler, which is not used
  const virtualizer = useVirtualizer({
    count: width > 0 ? rowCount : 0,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 1,
  });
  useLayoutEffect(() => virtualizer.measure(), [virtualizer, rowHeight]);
  useEffect(() => {
    if (highlightedPosition !== undefined) virtualizer.scrollToIndex(Math.floor(highlightedPosition / columnCount));
  }, [virtualizer, highlightedPosition, columnCount]);
  useEffect(() => {
    if (props.autoFocus) scroller.current?.focus();
  }, [props.autoFocus]);

  const scrollToPosition = (position: number, align?: 'start') =>
    virtualizer.scrollToIndex(Math.floor(position / columnCount), { align });
  function getVisiblePositions() {
    const { scrollTop, clientHeight } = scroller.current!;
    const imageSize = width / columnCount;
    const first = Math.max(0, Math.ceil((scrollTop - MAX_HIDDEN_FRACTION * imageSize) / rowHeight));
    const last = Math.floor((scrollTop + clientHeight - (1 - MAX_HIDDEN_FRACTION) * imageSize) / rowHeight);
    return range(Math.min(order.length, (last + 1) * columnCount) - first * columnCount).map(
      (step) => first * columnCount + step,
    );
  }
  const commands = useGalleryCommands(
    { dataset, records, order, column: props.column },
    { columnCount, scrollToPosition, getVisiblePositions },
    props,
  );
  const { cursor } = commands.selection;
  const visibleRows = virtualizer.getVirtualItems();
  const isCursorVisible = visibleRows.some(({ index }) => index === Math.floor(cursor / columnCount));

  return (
    <div className={classes.gallery}>
      <div
        ref={scroller}
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-busy={props.busy}
        aria-multiselectable
        aria-rowcount={rowCount}
        aria-activedescendant={isCursorVisible ? `${id}-${cursor}` : undefined}
        aria-describedby={`${id}-keys`}
        className={classes.scroller}
        onKeyDown={commands.onKeyDown}
      >
        <div ref={ref} role="rowgroup" style={{ height: virtualizer.getTotalSize(), position: 'relative' }}>
          {visibleRows.map(({ index: row, start }) => (
            <div
              key={row}
              role="row"
              aria-rowindex={row + 1}
              className={classes.row}
              style={{ top: start, height: rowHeight - GAP, gridTemplateColumns: `repeat(${columnCount}, 1fr)` }}
            >
              {order.slice(row * columnCount, (row + 1) * columnCount).map((recordIndex, column) => {
                const position = row * columnCount + column;
                const record = records[recordIndex];
                return (
                  <Tile
                    key={record.id}
                    id={`${id}-${position}`}
                    {...{ record, position, commands }}
                    files={dataset.files}
                    isHighlighted={position === highlightedPosition}
                    isRelevant={relevance?.getAnnotation(recordIndex)}
                    exclusionReason={exclusions.get(record.id)}
                    editedLabel={props.column === undefined ? labels.get(record.id) : undefined}
                  >
                    {caption ? caption(recordIndex, position) : (getLabel(record, labels) ?? getRecordName(record))}
                  </Tile>
                );
              })}
            </div>
          ))}
        </div>
      </div>
      <GalleryBar id={`${id}-keys`} commands={commands} actions={props.actions} />
    </div>
  );
}
