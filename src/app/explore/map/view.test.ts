import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../../../math/arrays.ts';
import { createRandom } from '../../../math/random.ts';
import { anchorView, findEnclosedRecords, selectPins, toCanvas, toMap, FULL_VIEW } from './view.ts';

const fullViewport = { ...FULL_VIEW, width: 800, height: 500 };

test('zooming in keeps the position under the pointer where it is', async () => {
  await fc.assert(
    fc.property(fc.nat(800), fc.nat(500), fc.integer({ min: 1, max: 60 }), (x, y, zoom) => {
      const position = toMap(fullViewport, [x, y]);
      const zoomed = { ...fullViewport, ...anchorView(fullViewport, position, [x, y], zoom) };
      expect(toCanvas(zoomed, position)).toEqual([expect.closeTo(x), expect.closeTo(y)]);
    }),
  );
});

test('the map cannot be dragged or zoomed out of sight', () => {
  expect(anchorView(fullViewport, [0.5, 0.5], [5000, -5000], 0.1)).toEqual(FULL_VIEW);
});

test('a loop selects what it encloses, and not what lies in its concavity', () => {
  const layout = { x: Float32Array.of(0.1, 0.5, 0.9, 0.5, NaN), y: Float32Array.of(0.3, 0.3, 0.3, 0.9, NaN) };
  const horseshoe = [
    [0, 0],
    [0.5, 0.8],
    [1, 0],
    [1, 1],
    [0, 1],
  ];
  expect(findEnclosedRecords(layout, horseshoe)).toEqual([0, 2, 3]);
});

test('thumbnails never overlap', () => {
  const random = createRandom(1);
  const [x, y] = [0, 1].map(() => Float32Array.from(range(300), () => random.float()));
  const positions = selectPins({ x, y }, range(300), 10, 10, 0.7).map(({ position }) => position);
  const gaps = positions.flatMap((a, index) =>
    positions.slice(0, index).map((b) => Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]))),
  );
  expect(positions.length).toBeGreaterThan(80);
  expect(Math.min(...gaps)).toBeGreaterThan(0.0699);
});
