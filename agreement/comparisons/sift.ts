import { mean } from '../../src/math/arrays.ts';
import {
  toPatches,
  computeDenseSift,
  computeKeypointSift,
  ORIGIN,
  type Patches,
} from '../../src/testing/reference-inputs.ts';
import { computeCosine } from '../../src/testing/reference-metrics.ts';
import { type RgbaImage, toGrey } from '../../src/vision/image.ts';
import { getBagDescriptors, listBagPaths, readImage, listScenes } from '../data.ts';
import { requireSharedData } from '../../src/testing/shared-data.ts';
import { type ComparisonResult, formatPercent, compareValues, formatSignedPercent, formatInteger } from '../result.ts';
import { callReference } from '../reference.ts';

export const toGreyMatrix = (image: RgbaImage) => ({
  rows: image.height,
  cols: image.width,
  data: toGrey(image).grey,
});

export function* compareDenseSift(): Iterable<ComparisonResult> {
  const images = listScenes()
    .filter((_, index) => index % 50 === 0)
    .map(({ path }) => readImage(path));
  for (const [step, bin] of [
    [8, 4],
    [10, 6],
  ]) {
    const subject = `Dense SIFT, bin ${bin}, step ${step}, ${images.length} scenes`;
    const actual = images.map((image) => toPatches(computeDenseSift(image, step, bin), image, ORIGIN.vlfeat));
    const expected = callReference<Patches[]>('compute_dense_sift', images.map(toGreyMatrix), step, bin);
    const encodeCentres = (all: Patches[]) =>
      all.flatMap(({ centres }) => centres.map(([x, y]) => Math.round(100 * y) * 1e6 + Math.round(100 * x)));
    yield compareValues(subject, 'VLFeat', 'frames', encodeCentres(actual), encodeCentres(expected));
    const similarity = mean(
      actual.flatMap(({ values }, image) =>
        values.map((descriptor, index) => computeCosine(descriptor, expected[image].values[index])),
      ),
    );
    yield {
      subject,
      tool: 'VLFeat',
      measured: `mean cosine ${similarity.toFixed(5)}`,
      required: 'at least 0.99',
      passed: similarity >= 0.99,
    };
  }
}

export function* compareKeypointSift(): Iterable<ComparisonResult> {
  for (const scene of ['graf', 'boat']) {
    const directory = requireSharedData(`affine/${scene}`);
    const images = [1, 2, 3].map((view) => readImage(`${directory}/img${view}.png`));
    const patchesByTool = [
      images.map((image) => toPatches(computeKeypointSift(image), image, ORIGIN.opencv)),
      images.map((image) => callReference<Patches>('compute_keypoint_sift', toGreyMatrix(image))),
    ];
    for (const view of [2, 3]) {
      const [actual, expected] = patchesByTool.map((views) =>
        callReference<{ correct: number; precision: number }>(
          'evaluate_matches',
          views[0],
          views[view - 1],
          `${directory}/H1to${view}p`,
        ),
      );
      yield {
        subject: `Keypoint SIFT, ${scene} 1 to ${view}`,
        tool: 'OpenCV',
        measured: `${formatInteger(actual.correct)} correct matches against ${formatInteger(expected.correct)}; precision ${formatPercent(actual.precision, 1)} against ${formatPercent(expected.precision, 1)}`,
        required: '90% as many; at most 2 points lower',
        passed: actual.correct >= 0.9 * expected.correct && actual.precision >= expected.precision - 0.02,
      };
    }
  }
  const [actual, expected] = [getBagDescriptors().count, callReference<number>('count_keypoints', listBagPaths())];
  yield {
    subject: `Keypoint SIFT, ${formatInteger(listBagPaths().length)} bags`,
    tool: 'OpenCV',
    measured: `${formatInteger(actual)} descriptors against ${formatInteger(expected)} (${formatSignedPercent(actual / expected - 1)})`,
    required: 'within 10%',
    passed: Math.abs(actual / expected - 1) <= 0.1,
  };
}
