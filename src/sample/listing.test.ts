import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mean, range } from '../math/arrays.ts';
import { getGroundTruth } from './bag.ts';
import { createListing } from './listing.ts';

const COLOURS = ['black', 'brown', 'red', 'silver', 'gold'];
const createListings = (count, seed = 1) => range(count).map((index) => createListing(index, { count, seed }));
const sample = createListings(600);
const mentionsWord = ({ text }, word) => new RegExp(`\\b${word}\\b`, 'i').test(text);
const computeFraction = (listings, predicate) => mean(listings.map((listing) => Number(predicate(listing))));

test('is deterministic for one seed and differs between seeds', () => {
  const createTexts = (seed) => createListings(20, seed).map(({ text }) => text);
  expect(createTexts(7)).toEqual(createTexts(7));
  expect(createTexts(7)).not.toEqual(createTexts(8));
});

test('gives every class its own file numbers on both sides of 500, at any count', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 8, max: 5000 }), (count) => {
      const names = createListings(count).map(({ imagePath }) => /^img_bags_([a-z]+)_([1-9]\d*)\.jpg$/.exec(imagePath));
      expect(new Set(names.map(([name]) => name)).size).toBe(count);
      expect(Map.groupBy(names, ([, kind, number]) => kind + (Number(number) <= 500)).size).toBe(8);
    }),
    { numRuns: 8, examples: [[9], [4100]] },
  );
});

test('names a description after its image', () => {
  expect(sample[0]).toMatchObject({ imagePath: 'img_bags_clutch_426.jpg', textPath: 'descr_bags_clutch_426.txt' });
});

test.each(COLOURS)('mentions %s often enough to learn from, with label noise', (colour) => {
  const weakPositives = sample.filter(
    (listing) => COLOURS.filter((term) => mentionsWord(listing, term)).join() === colour,
  );
  const hasColour = ({ bag }) => getGroundTruth(bag)[0] === colour;
  expect(weakPositives.length).toBeGreaterThan(15);
  expect(computeFraction(weakPositives, hasColour)).toBeGreaterThan(0.3);
  expect(computeFraction(weakPositives, hasColour)).toBeLessThan(0.95);
  expect(computeFraction(sample.filter(hasColour), (listing) => mentionsWord(listing, colour))).toBeLessThan(0.7);
});

test('sometimes leaves the class out of a description, or names another', () => {
  const [hobos, others] = [true, false].map((isHobo) => sample.filter(({ bag }) => (bag.kind === 'hobo') === isHobo));
  expect(computeFraction(hobos, (listing) => mentionsWord(listing, 'hobo'))).toBeLessThan(0.8);
  expect(others.some((listing) => mentionsWord(listing, 'hobo'))).toBe(true);
});
