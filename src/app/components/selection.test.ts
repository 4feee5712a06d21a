import { expect, it } from 'vitest';
import {
  createSelection,
  extendSelection,
  moveCursor,
  getKeyDestination,
  getTargetPositions,
  togglePosition,
} from './selection.ts';

it('acts on the cursor until something is selected', () => {
  expect(getTargetPositions(createSelection(3))).toEqual([3]);
  expect(getTargetPositions(moveCursor(togglePosition(createSelection(3), 3), 5))).toEqual([3]);
  expect(getTargetPositions(togglePosition(togglePosition(createSelection(0), 4), 4))).toEqual([4]);
});

it('lets a range shrink and reverse, and keeps the earlier selection', () => {
  const extended = extendSelection(moveCursor(togglePosition(createSelection(0), 0), 5), 8);
  expect(getTargetPositions(extended)).toEqual([0, 5, 6, 7, 8]);
  expect(getTargetPositions(extendSelection(extended, 4))).toEqual([0, 4, 5]);
});

it('moves within the grid', () => {
  const getDestinations = (cursor) =>
    ['ArrowUp', 'ArrowDown', 'ArrowLeft', 'End', 'y'].map((key) => getKeyDestination(key, cursor, 10, 4));
  expect(getDestinations(2)).toEqual([2, 6, 1, 9, undefined]);
  expect(getDestinations(7)).toEqual([3, 9, 6, 9, undefined]);
});
