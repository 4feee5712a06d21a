import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { paintImage } from '../testing/images.ts';
import { resizeImage, toGrey } from './image.ts';

test('resizeImage preserves a linear gradient, with the edges aligned', async () => {
  await fc.assert(
    fc.property(fc.double({ min: 0.7, max: 2, noNaN: true }), (factor) => {
      const { width, height, grey } = resizeImage(toGrey(paintImage(30, 20, (x, y) => 5 * x + 3 * y)), factor);
      const toSourcePosition = (index, size, sourceSize) =>
        Math.min(Math.max(((index + 0.5) * sourceSize) / size - 0.5, 0), sourceSize - 1);
      const errors = [...grey].map((value, index) =>
        Math.abs(
          value -
            5 * toSourcePosition(index % width, width, 30) -
            3 * toSourcePosition(Math.floor(index / width), height, 20),
        ),
      );
      expect(Math.max(...errors)).toBeLessThan(0.6);
    }),
  );
});
