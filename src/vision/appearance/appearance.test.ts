import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { dot, mean, range } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import { paintImage } from '../../testing/images.ts';
import { computeCellGrid } from './cells.ts';
import { colour } from './colour.ts';
import { getForegroundMask } from './foreground-mask.ts';
import { shape } from './shape.ts';
import { texture } from './texture.ts';

const RED = [190, 30, 40];
const drawDisc = (inside, outside, { x0 = 80, radius = 50, squash = 1 } = {}) =>
  paintImage(160, 160, (x, y) => (Math.hypot(x - x0, (y - 80) * squash) < radius ? inside(x, y) : outside(x, y)));
const createUniformShader = (value) => () => value;
const computeFeatureDistance = (feature, a, b, version = 2) => {
  const other = feature.extract(b, { version });
  const difference = feature.extract(a, { version }).map((value, index) => value - other[index]);
  return Math.sqrt(dot(difference, difference));
};
const computeForegroundFraction = (image, version = 2) =>
  mean(getForegroundMask(image, version).depth.map((depth) => Number(depth > 0)));
const DISC_AREA_FRACTION = (Math.PI * 50 ** 2) / 160 ** 2;
const drawNoise = (width, height, seed) => {
  const random = createRandom(seed);
  return paintImage(width, height, () => range(3).map(() => random.below(256)));
};

test('a cell holds the mean colour of its pixels and the mean difference between them', () => {
  const image = drawNoise(240, 160, 1);
  const { columns, rows, redness, roughness } = computeCellGrid(image);
  const [column, row] = [7, 5];
  const xs = range(3).map((step) => column * 3 + step);
  const top = Math.floor((row * 160) / rows);
  const pixels = range(Math.floor(((row + 1) * 160) / rows) - top).flatMap((y) =>
    xs.map((x) => 4 * ((top + y) * 240 + x)),
  );
  const { rgba } = image;
  const computeDifference = (index) =>
    Math.ceil((Math.abs(rgba[index] - rgba[index - 4]) + Math.abs(rgba[index] - rgba[index - 960])) / 2);
  expect(redness[row * columns + column]).toBeCloseTo(mean(pixels.map((index) => rgba[index] - rgba[index + 1])), 3);
  expect(roughness[row * columns + column]).toBeCloseTo(mean(pixels.map((index) => computeDifference(index + 1))), 3);
});

test.each([
  ['white', createUniformShader(255)],
  ['blue', createUniformShader([40, 90, 200])],
  ['graded', (_, y) => 230 - y / 6],
  ['transparent', createUniformShader([255, 255, 255, 0])],
])('a %s background is masked', (_, background) => {
  const image = drawDisc(createUniformShader(RED), background);
  expect(computeForegroundFraction(image)).toBeCloseTo(DISC_AREA_FRACTION, 1);
  expect(
    computeFeatureDistance(colour, image, drawDisc(createUniformShader(RED), createUniformShader(255))),
  ).toBeLessThan(0.15);
});

test('the foreground includes a white object on transparency, and all of an image with no background', () => {
  expect(
    computeForegroundFraction(drawDisc(createUniformShader(255), createUniformShader([255, 255, 255, 0]))),
  ).toBeCloseTo(DISC_AREA_FRACTION, 1);
  expect(computeForegroundFraction(drawNoise(160, 160, 2))).toBe(1);
});

/** A portrait photo, padded with white to a square. */
const padPhoto = (getColour) => (x, y) => (Math.abs(x - 80) < 56 ? getColour(x, y) : 255);

test.each([
  ['plain', createUniformShader(180)],
  ['graded', (_, y) => 150 + y / 3],
])('a %s studio background inside padding is masked, except in version 1', (_, background) => {
  const image = drawDisc(createUniformShader(RED), padPhoto(background), { radius: 30 });
  expect(computeForegroundFraction(image)).toBeCloseTo((Math.PI * 30 ** 2) / 160 ** 2, 1);
  expect(computeForegroundFraction(image, 1)).toBeGreaterThan(0.65);
});

test.each([
  ['plain grey', 180, 0],
  ['red, with a label', RED, 20],
  ['black, with a label', 20, 20],
])('a rectangular object that is %s is not mistaken for a padded photo', (_, surface, radius) => {
  const image = drawDisc(createUniformShader([230, 200, 40]), padPhoto(createUniformShader(surface)), { radius });
  expect(computeForegroundFraction(image)).toBeGreaterThan(0.65);
});

test('a round grey object with a label is not mistaken for a padded photo', () => {
  const image = drawDisc((x, y) => (Math.hypot(x - 80, y - 80) < 20 ? RED : 180), createUniformShader(255));
  expect(computeForegroundFraction(image)).toBeCloseTo(DISC_AREA_FRACTION, 1);
});

test('on a patterned floor, colour describes the object rather than the floor', () => {
  const BLUE = [40, 60, 160];
  const createFloor = (tile) => (x, y) => tile.map((value) => value + 12 * ((x + y) % 3));
  const redOnBlue = drawDisc(createUniformShader(RED), createFloor(BLUE), { radius: 30 });
  const [red, blue] = [RED, BLUE].map((value) => drawDisc(createUniformShader(value), createUniformShader(255)));
  expect(computeForegroundFraction(redOnBlue)).toBe(1);
  expect(computeFeatureDistance(colour, redOnBlue, red)).toBeLessThan(computeFeatureDistance(colour, redOnBlue, blue));
  expect(computeFeatureDistance(colour, redOnBlue, red, 1)).toBeGreaterThan(
    computeFeatureDistance(colour, redOnBlue, blue, 1),
  );
});

test('an object that fills the photo keeps its colour', () => {
  const red = createUniformShader(RED);
  expect(
    computeFeatureDistance(colour, paintImage(160, 160, red), drawDisc(red, createUniformShader(255))),
  ).toBeLessThan(0.1);
});

test('a tan lining counts for less than another colour, but a tan object is still tan', () => {
  const TAN = [205, 160, 120];
  const [black, tan] = [20, TAN].map((value) => drawDisc(createUniformShader(value), createUniformShader(255)));
  const lined = drawDisc((_, y) => (y < 80 ? TAN : 20), createUniformShader(255));
  expect(computeFeatureDistance(colour, lined, black)).toBeLessThan(0.8 * computeFeatureDistance(colour, lined, tan));
  expect(computeFeatureDistance(colour, tan, black)).toBeGreaterThan(1.3);
});

test('colour ignores storedGrey and uses the pixel values', () => {
  const black = drawDisc(createUniformShader(20), createUniformShader(255));
  expect(computeFeatureDistance(colour, black, { ...black, storedGrey: true })).toBe(0);
  expect(
    computeFeatureDistance(colour, black, {
      ...drawDisc(createUniformShader(190), createUniformShader(255)),
      storedGrey: true,
    }),
  ).toBeGreaterThan(1);
});

test('texture is more sensitive to the surface pattern than to colour', () => {
  const smooth = drawDisc(createUniformShader(RED), createUniformShader(255));
  const woven = drawDisc(
    (x, y) => RED.map((value) => value + 25 * Math.sin(x / 2) * Math.sin(y / 2)),
    createUniformShader(255),
  );
  expect(computeFeatureDistance(texture, smooth, woven)).toBeGreaterThan(
    2 * computeFeatureDistance(texture, smooth, drawDisc(createUniformShader([30, 90, 160]), createUniformShader(255))),
  );
});

test('shape is more sensitive to the outline than to position or size', () => {
  const round = drawDisc(createUniformShader(RED), createUniformShader(255));
  const moved = drawDisc(createUniformShader(RED), createUniformShader(255), { x0: 55, radius: 42 });
  expect(
    computeFeatureDistance(shape, round, drawDisc(createUniformShader(RED), createUniformShader(255), { squash: 2.5 })),
  ).toBeGreaterThan(2 * computeFeatureDistance(shape, round, moved));
});

test('every feature returns a finite vector of fixed length, even for tiny, narrow or blank images', async () => {
  const side = fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 200 }));
  const fill = fc.constantFrom(undefined, 255, [255, 255, 255, 0]);
  await fc.assert(
    fc.property(side, side, fill, (width, height, value) => {
      const image = value ? paintImage(width, height, createUniformShader(value)) : drawNoise(width, height, 3);
      const vectors = [colour, texture, shape].map((feature) => feature.extract(image, { version: 2 }));
      expect(vectors.map(({ length }) => length)).toEqual([486, 315, 325]);
      expect(vectors.every((vector) => vector.every(Number.isFinite))).toBe(true);
    }),
  );
});
