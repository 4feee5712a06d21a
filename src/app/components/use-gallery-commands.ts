import { type KeyboardEvent, type MouseEvent, useEffect, useMemo, useRef, useState } from 'react';
import { range, takeElements } from '../../math/arrays.ts';
import { openLabelDialog, openDetail, type RecordList } from '../state/dialogs.ts';
import { areAllExcluded, toggleExclusion } from './exclusion.ts';
import {
  createSelection,
  extendSelection,
  getKeyDestination,
  getTargetPositions,
  moveCursor,
  type Selection,
  togglePosition,
} from './selection.ts';

/** Lets a gallery's records be annotated as relevant or not. `undefined` is no annotation. */
export interface RelevanceControls {
  readonly getAnnotation: (recordIndex: number) => boolean | undefined;
  readonly onAnnotate: (recordIndices: number[], isRelevant: boolean | undefined) => void;
}

export interface GalleryHandlers {
  relevance?: RelevanceControls;
  /** Receives any other key, with the records that it acts on. If it returns true, the cursor advances. */
  onKey?: (key: string, recordIndices: number[]) => boolean;
}

const ANNOTATE_KEYS = new Map([
  ['y', true],
  ['n', false],
  ['backspace', undefined],
  ['delete', undefined],
]);

const ANNOTATE_REMAINING_KEYS = new Map([
  ['a', true],
  ['x', false],
]);

interface Viewport {
  readonly columnCount: number;
  readonly scrollToPosition: (position: number, align?: 'start') => void;
  readonly getVisiblePositions: () => number[];
}

/** What keys and clicks do in a gallery. */
export function useGalleryCommands(
  list: RecordList,
  { columnCount, scrollToPosition, getVisiblePositions }: Viewport,
  { relevance, onKey }: GalleryHandlers,
) {
  const { order } = list;
  const lastPosition = order.length - 1;
  const [state, setState] = useState({ order, selection: createSelection(0) });
  const selection = useMemo(() => {
    if (state.order === order) return state.selection;
    // Positions are invalid in another order, so the cursor follows its record.
    return createSelection(Math.max(0, order.indexOf(state.order[state.selection.cursor])));
  }, [state, order]);
  const setSelection = (next: Selection) => setState({ order, selection: next });
  const getTargets = () => takeElements(order, getTargetPositions(selection));

  // A selection can reach past the screen, and no record is judged unseen.
  const seenRecords = useRef(new Set<number>());
  useEffect(() => {
    for (const position of getVisiblePositions()) seenRecords.current.add(order[position]);
  });
  const getSeenTargets = () => getTargets().filter((recordIndex) => seenRecords.current.has(recordIndex));

  function selectAndScroll(next: Selection, align?: 'start') {
    setSelection(next);
    scrollToPosition(next.cursor, align);
  }
  const advanceCursor = () =>
    selectAndScroll(createSelection(Math.min(lastPosition, getTargetPositions(selection).at(-1)! + 1)));
  const clearSelection = () => setSelection(createSelection(selection.cursor));
  const labelTargets = () => openLabelDialog({ ...list, order: getTargets() }, advanceCursor);
  const toggleTargetExclusion = () => toggleExclusion({ ...list, order: getTargets() }, advanceCursor);

  function annotateTargets(isRelevant: boolean | undefined) {
    relevance?.onAnnotate(isRelevant === undefined ? getTargets() : getSeenTargets(), isRelevant);
    if (isRelevant === undefined) clearSelection();
    else advanceCursor();
  }

  /** A cursor that was scrolled out of view comes back first, so that no record is annotated unseen. */
  function annotateIfVisible(isRelevant: boolean | undefined) {
    const positions = getVisiblePositions();
    const isHidden = selection.selected.size === 0 && positions.length > 0 && !positions.includes(selection.cursor);
    if (isHidden) setSelection(createSelection(positions[0]));
    else annotateTargets(isRelevant);
  }

  /** Annotates the visible records that have no annotation, so that only the exceptions need a key each. */
  function annotateRemaining(isRelevant: boolean) {
    const positions = getVisiblePositions();
    const remaining = takeElements(order, positions).filter((index) => relevance?.getAnnotation(index) === undefined);
    if (remaining.length > 0) relevance?.onAnnotate(remaining, isRelevant);
    selectAndScroll(createSelection(Math.min(lastPosition, (positions.at(-1) ?? lastPosition) + 1)), 'start');
  }

  function onKeyDown(event: KeyboardEvent) {
    const key = event.key.toLowerCase();
    const destination = getKeyDestination(event.key, selection.cursor, order.length, columnCount);
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (key !== 'a' || event.altKey) return;
      setSelection({ ...selection, selected: new Set(range(order.length)) });
    } else if (destination !== undefined) {
      selectAndScroll((event.shiftKey ? extendSelection : moveCursor)(selection, destination));
    } else if (key === ' ') setSelection(togglePosition(selection, selection.cursor));
    else if (key === 'enter') openDetail(list, selection.cursor);
    else if (key === 'escape') clearSelection();
    else if (key === 'l') labelTargets();
    else if (key === 'e') toggleTargetExclusion();
    else if (relevance && ANNOTATE_KEYS.has(key)) annotateIfVisible(ANNOTATE_KEYS.get(key));
    else if (relevance && ANNOTATE_REMAINING_KEYS.has(key)) annotateRemaining(ANNOTATE_REMAINING_KEYS.get(key)!);
    else if (onKey?.(key, getSeenTargets())) advanceCursor();
    else return;
    event.preventDefault();
  }

  function onClick(event: MouseEvent, position: number, isCheckbox = false) {
    if (event.shiftKey) setSelection(extendSelection(selection, position));
    else if (isCheckbox || event.ctrlKey || event.metaKey || selection.selected.size > 0) {
      setSelection(togglePosition(selection, position));
    } else {
      setSelection(createSelection(position));
      openDetail(list, position);
    }
  }

  function toggleAnnotation(position: number, isRelevant: boolean) {
    const recordIndex = order[position];
    setSelection(moveCursor(selection, position));
    relevance?.onAnnotate([recordIndex], relevance.getAnnotation(recordIndex) === isRelevant ? undefined : isRelevant);
  }

  return {
    selection,
    canAnnotate: relevance !== undefined,
    getTargets,
    clearSelection,
    labelTargets,
    toggleTargetExclusion,
    areTargetsExcluded: () => areAllExcluded({ ...list, order: getTargets() }),
    annotateTargets,
    annotateRemaining,
    toggleAnnotation,
    onKeyDown,
    onClick,
  };
}

export type GalleryCommands = ReturnType<typeof useGalleryCommands>;
