import { expect, it } from 'vitest';
import { mean } from '../math/arrays.ts';
import { opencv, vlfeat } from '../testing/fixtures/sift.json';
import {
  toPatches,
  computeDenseSift,
  computeKeypointSift,
  ORIGIN,
  REFERENCE_INPUTS,
} from '../testing/reference-inputs.ts';
import { computeCosine } from '../testing/reference-metrics.ts';

const { denseImage, keypointImage } = REFERENCE_INPUTS;

it("matches VLFeat's dense frames and descriptors", () => {
  const { centres, values } = toPatches(computeDenseSift(denseImage), denseImage, ORIGIN.vlfeat);
  expect(centres.flat()).toEqual(vlfeat.centres.flat().map((coordinate) => expect.closeTo(coordinate, 3)));
  values.forEach((descriptor, index) => expect(computeCosine(descriptor, vlfeat.values[index])).toBeGreaterThan(0.99));
  expect(mean(values.flat()) / mean(vlfeat.values.flat())).toBeCloseTo(1, 1);
});

it.each([false, true])("finds OpenCV's keypoints, with its descriptors, with fast = %s", (fast) => {
  const { centres, values } = toPatches(computeKeypointSift(keypointImage, fast), keypointImage, ORIGIN.opencv);
  const isFound = ([x, y], referenceIndex) =>
    centres.some(
      ([actualX, actualY], index) =>
        Math.hypot(actualX - x, actualY - y) < 0.5 &&
        computeCosine(values[index], opencv.values[referenceIndex]) > 0.95,
    );
  expect(opencv.centres.filter(isFound).length / opencv.centres.length).toBeGreaterThan(0.9);
  expect(Math.abs(centres.length / opencv.centres.length - 1)).toBeLessThan(0.1);
});
