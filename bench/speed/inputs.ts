// The first screen, the sample, and each input format.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import jpeg from 'jpeg-js';
import { readImage } from '../../agreement/data.ts';
import { requireSharedData } from '../../src/testing/shared-data.ts';
import { getButton } from '../../e2e/support/app.ts';
import { writeZip } from '../../src/formats/zip.ts';
import { range, sum } from '../../src/math/arrays.ts';
import { createRandom } from '../../src/math/random.ts';
import {
  generateBagFiles,
  readBags,
  CATALOGUE_COPY_COUNTS,
  createCatalogueDirectory,
  createCropDirectory,
  createDistinctCopy,
  createTemporaryDirectory,
  moveTextToTable,
} from './directories.ts';
import { printRow, formatSeconds } from './report.ts';
import {
  DIST_DIRECTORY,
  resetLongestTask,
  waitUntilEnabled,
  getFileInput,
  getLongestTask,
  timeAction,
  timeRun,
  withTab,
} from './tab.ts';

const CROPS_PER_CLASS = 20;

function timeStart(): Promise<void> {
  return withTab({}, async ({ page }) => {
    const readyTime = await waitUntilEnabled(page, 'Try the sample');
    const scripts = [...readFileSync(`${DIST_DIRECTORY}/index.html`, 'utf8').matchAll(/"\.\/([^"]+\.js)"/g)];
    printRow(
      'Start screen',
      formatSeconds(readyTime / 1000),
      `${Math.round(sum(scripts.map(([, path]) => gzipSync(readFileSync(`${DIST_DIRECTORY}/${path}`)).length)) / 1000)} kB of compressed script`,
    );
    // The time that it takes to read the page.
    await page.waitForTimeout(2000);
    const time = await timeAction(page, () =>
      getButton(page, 'Try the sample')
        .click()
        .then(() => waitUntilEnabled(page, 'Download results')),
    );
    printRow(
      'The sample, from the click to results',
      formatSeconds(time),
      `longest task ${await getLongestTask(page)} ms`,
    );
  });
}

export async function benchmarkStart(): Promise<void> {
  for (let trial = 0; trial < 5; trial++) await timeStart();
}

/** A bag enlarged to 4,000 x 3,000, with a sensor's grain. */
function createPhonePhoto(name: string): Buffer {
  const { width, height, rgba } = readImage(join(requireSharedData('bags'), name));
  const random = createRandom(1);
  const grain = range(9973).map(() => random.below(12));
  const data = new Uint8ClampedArray(4000 * 3000 * 4).map((_, offset) => {
    const [x, y] = [(offset >> 2) % 4000, Math.floor(offset / 16_000)];
    return (
      rgba[4 * (Math.floor((y * height) / 3000) * width + Math.floor((x * width) / 4000)) + (offset & 3)] -
      grain[(offset >> 2) % grain.length]
    );
  });
  return jpeg.encode({ width: 4000, height: 3000, data }, 90).data;
}

function* generatePhotoFiles(photos: readonly Buffer[], count: number): Generator<[string, Buffer]> {
  for (let index = 0; index < count; index++)
    yield [`class${index % 2}/${index}.jpg`, createDistinctCopy(photos[(index >> 1) % photos.length], `${index}`)];
}

function timeInput(name: string, recipe: string, files: string, inputLabel?: string): Promise<void> {
  return withTab({ query: { recipe } }, async ({ page, getPeakMegabytes }) => {
    const time = await timeRun(page, files, inputLabel);
    printRow(name, formatSeconds(time), `${getPeakMegabytes()} MB`, `longest task ${await getLongestTask(page)} ms`);
  });
}

function timeApply(name: string, directory: string): Promise<void> {
  return withTab({ query: { recipe: 'classify' } }, async ({ page, getPeakMegabytes }) => {
    await timeRun(page, requireSharedData('bags'));
    await resetLongestTask(page);
    const apply = () =>
      getFileInput(page, 'Apply to another folder')
        .setInputFiles(directory)
        .then(() => waitUntilEnabled(page, 'Download results'));
    printRow(
      name,
      formatSeconds(await timeAction(page, apply)),
      `${getPeakMegabytes()} MB`,
      `longest task ${await getLongestTask(page)} ms`,
    );
  });
}

export async function benchmarkInputs(): Promise<void> {
  for (const imageCount of [1998, 19_980]) {
    const archive = join(createTemporaryDirectory(), 'bags.zip');
    const zip = await writeZip([...generateBagFiles(imageCount)].map(([path, content]) => ({ path, content })));
    writeFileSync(archive, new Uint8Array(await zip.arrayBuffer()));
    await timeInput(`classify, ${imageCount} bags as a ZIP`, 'classify', archive, 'Choose files');
    await timeInput(
      `classify, ${imageCount} bags and a table`,
      'classify',
      createTemporaryDirectory(moveTextToTable(generateBagFiles(imageCount))),
    );
  }
  for (const copyCount of CATALOGUE_COPY_COUNTS) {
    const directory = await createCatalogueDirectory(copyCount);
    await timeInput(`attributes with discovery, catalogue x ${copyCount}`, 'attributes', directory);
    await timeApply(`Applying the bags’ model, catalogue x ${copyCount}`, directory);
  }
}

export const benchmarkSimilar = () => timeInput('similar, the bags', 'similar', requireSharedData('bags'));

export async function benchmarkClasses(): Promise<void> {
  for (const classCount of [100, 1000]) {
    const directory = await createCropDirectory(classCount, CROPS_PER_CLASS);
    await timeInput(`classify, ${classCount} classes of ${CROPS_PER_CLASS} crops`, 'classify', directory);
  }
}

export async function benchmarkPhotos(): Promise<void> {
  const photos = [...readBags()].slice(0, 4).map(({ name }) => createPhonePhoto(name));
  for (const imageCount of [100, 1000]) {
    const directory = createTemporaryDirectory(generatePhotoFiles(photos, imageCount));
    await timeInput(`classify, ${imageCount} photos of 12 megapixels`, 'classify', directory);
  }
}
