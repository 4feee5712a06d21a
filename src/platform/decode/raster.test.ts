import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { range, sum } from '../../math/arrays.ts';
import { compositeAndResize, fitWithin, convertPlanesToRaster, applyOrientation } from './raster.ts';

const side = fc.integer({ min: 1, max: 21 });
const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length });
const rasters = fc
  .tuple(side, side)
  .chain(([width, height]) => bytes(4 * width * height).map((pixels) => ({ width, height, pixels })));
const computeMaxDifference = (a, b) => Math.max(...range(b.length).map((index) => Math.abs(a[index] - b[index])));

it('composites colours over white and keeps alpha', async () => {
  await fc.assert(
    fc.property(rasters, (raster) => {
      const { pixels } = raster;
      const expected = [...pixels].map((value, index) =>
        index % 4 === 3 ? value : 255 - ((255 - pixels[index ^ (index % 2 ? 0 : 2)]) * pixels[index | 3]) / 255,
      );
      expect(
        computeMaxDifference(
          compositeAndResize({ ...raster, alpha: 'straight', isBlueFirst: true }, raster).rgba,
          expected,
        ),
      ).toBeLessThanOrEqual(0.5);
    }),
  );
});

it('downscales to the mean of the area under each pixel', async () => {
  await fc.assert(
    fc.property(rasters, side, (raster, maxSide) => {
      const size = fitWithin(raster, maxSide);
      const computeOverlap = (from, to, ratio) =>
        Math.max(0, Math.min(from + 1, (to + 1) * ratio) - Math.max(from, to * ratio)) / ratio;
      const expected = range(4 * size.width * size.height).map((index) => {
        const getWeight = (pixel) =>
          computeOverlap(pixel % raster.width, (index >> 2) % size.width, raster.width / size.width) *
          computeOverlap(
            Math.floor(pixel / raster.width),
            Math.floor((index >> 2) / size.width),
            raster.height / size.height,
          );
        return sum(
          range(raster.width * raster.height).map((pixel) => getWeight(pixel) * raster.pixels[4 * pixel + (index % 4)]),
        );
      });
      expect(
        computeMaxDifference(compositeAndResize({ ...raster, alpha: 'composited' }, size).rgba, expected),
      ).toBeLessThan(0.51);
    }),
    { numRuns: 20 },
  );
});

it('leaves no seam between the bands of a large image', () => {
  const pixels = new Uint8Array(4 * 2000 * 1000).map((_, index) => Math.floor(index / (4 * 2000 * 4)));
  const { rgba } = compositeAndResize(
    { width: 2000, height: 1000, pixels, alpha: 'unused' },
    { width: 500, height: 250 },
  );
  expect(range(250).map((row) => rgba[4 * 500 * row])).toEqual(range(250));
});

it('converts planes by the JFIF equations, with chroma interpolated between its samples', async () => {
  const frames = fc.tuple(side, side, fc.constantFrom([0, 0], [1, 0], [1, 1])).chain(([width, height, shifts]) => {
    const [chromaWidth, chromaHeight] = [(width + shifts[0]) >> shifts[0], (height + shifts[1]) >> shifts[1]];
    return bytes(width * height + 2 * chromaWidth * chromaHeight).map((planes) => ({
      width,
      height,
      shifts,
      chromaWidth,
      chromaHeight,
      planes,
    }));
  });
  await fc.assert(
    fc.property(frames, ({ width, height, shifts, chromaWidth, chromaHeight, planes }) => {
      const getTaps = (index, shift, count) => [
        [index >> shift, 0.75],
        [Math.max(0, Math.min(count - 1, (index >> shift) + shift * (index % 2 ? 1 : -1))), 0.25],
      ];
      const expected = range(width * height).flatMap((pixel) => {
        const [cb, cr] = [0, 1].map((plane) => {
          const sample = (x, y) => planes[width * height + (plane * chromaHeight + y) * chromaWidth + x] - 128;
          return sum(
            getTaps(Math.floor(pixel / width), shifts[1], chromaHeight).flatMap(([y, v]) =>
              getTaps(pixel % width, shifts[0], chromaWidth).map(([x, w]) => v * w * sample(x, y)),
            ),
          );
        });
        return [1.402 * cr, -0.344136 * cb - 0.714136 * cr, 1.772 * cb, 255].map((part) =>
          Math.max(0, Math.min(255, planes[pixel] + part)),
        );
      });
      expect(
        computeMaxDifference(convertPlanesToRaster(planes, { width, height }, ...shifts).pixels, expected),
      ).toBeLessThan(1.5);
    }),
  );
});

it.each([
  [2, 3, [3, 2, 1, 6, 5, 4]],
  [3, 3, [6, 5, 4, 3, 2, 1]],
  [4, 3, [4, 5, 6, 1, 2, 3]],
  [5, 2, [1, 4, 2, 5, 3, 6]],
  [6, 2, [4, 1, 5, 2, 6, 3]],
  [7, 2, [6, 3, 5, 2, 4, 1]],
  [8, 2, [3, 6, 2, 5, 1, 4]],
])('undoes EXIF orientation %i', (orientation, width, pixels) => {
  const rotated = applyOrientation(
    { width: 3, height: 2, rgba: new Uint8Array(Uint32Array.of(1, 2, 3, 4, 5, 6).buffer) },
    orientation,
  );
  expect([rotated.width, [...new Uint32Array(rotated.rgba.buffer)]]).toEqual([width, pixels]);
});
