import { readdirSync, readFileSync } from 'node:fs';
import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';
import UTIF from 'utif2';
import { addJpegProfile, createIccProfile } from '../../src/testing/image-files.ts';
import { findSharedData } from '../../src/testing/shared-data.ts';
import { expect, test } from '../support/test.ts';
import type { Quirk } from './decoder.worker.ts';
import { applyQuirks, openDecoder } from './open-decoder.ts';

type Painter = (x: number, y: number) => number[];

function paintImage(width: number, height: number, getColour: Painter) {
  const data = Buffer.alloc(4 * width * height, 255);
  for (let pixel = 0; pixel < width * height; pixel++)
    data.set(getColour(pixel % width, Math.floor(pixel / width)), 4 * pixel);
  return { width, height, data };
}

const encodePng = (image: ReturnType<typeof paintImage>, colorType: 0 | 6 = 6) =>
  PNG.sync.write(Object.assign(new PNG(), image), { colorType });
const computeMaxDifference = (a: Uint8Array, b: Uint8Array) =>
  a.reduce((max, value, index) => Math.max(max, Math.abs(value - b[index])), 0);
const RAMP = paintImage(37, 21, (x, y) => [6 * x, 10 * y, 200 - 3 * x]);

/** Puts an EXIF block with only an orientation after the JPEG's first marker. */
function addOrientation(bytes: Buffer, orientation: number): Buffer {
  const block = Buffer.from(
    `ffe100224578696600004d4d002a000000080001011200030000000100${`0${orientation}`}000000000000`,
    'hex',
  );
  return Buffer.concat([bytes.subarray(0, 2), block, bytes.subarray(2)]);
}

const BROWSERS: Record<string, Quirk[]> = {
  'with ImageDecoder': [],
  'with only a canvas': ['no ImageDecoder', 'no VideoFrame'],
  'with a noisy canvas': ['no ImageDecoder', 'noisy canvas'],
};

for (const [browser, quirks] of Object.entries(BROWSERS)) {
  test(`a browser ${browser} gives the right pixels`, async ({ page }) => {
    const decode = await openDecoder(page, quirks);
    expect(computeMaxDifference((await decode(encodePng(RAMP))).rgba, RAMP.data)).toBe(0);
    expect(computeMaxDifference((await decode(jpeg.encode(RAMP, 100).data)).rgba, RAMP.data)).toBeLessThan(5);

    const translucent = paintImage(
      3,
      1,
      (x) =>
        [
          [0, 0, 0, 0],
          [200, 100, 0, 128],
          [1, 2, 3, 255],
        ][x],
    );
    const overWhite = Uint8Array.of(255, 255, 255, 0, 227, 177, 127, 128, 1, 2, 3, 255);
    for (const file of [
      encodePng(translucent),
      new Uint8Array(UTIF.encodeImage(translucent.data, 3, 1, { t338: [2] })),
    ]) {
      expect(computeMaxDifference((await decode(file)).rgba, overWhite)).toBeLessThan(2);
    }

    const ramp = jpeg.encode(RAMP, 100).data;
    const tagged = addJpegProfile(ramp, createIccProfile('srgb'));
    expect((await decode(tagged)).rgba).toEqual((await decode(ramp)).rgba);
    const wideRed = jpeg.encode(
      paintImage(8, 8, () => [184, 50, 48]),
      100,
    ).data;
    const converted = await decode(addOrientation(addJpegProfile(wideRed, createIccProfile('p3')), 3));
    expect(computeMaxDifference(converted.rgba, paintImage(8, 8, () => [200, 30, 40]).data)).toBeLessThan(5);

    const rotated = await decode(addOrientation(jpeg.encode(RAMP, 100).data, 6));
    const clockwise = paintImage(21, 37, (x, y) => [6 * y, 10 * (20 - x), 200 - 3 * y]);
    expect(rotated.width).toBe(21);
    expect(computeMaxDifference(rotated.rgba, clockwise.data)).toBeLessThan(5);
  });
}

test('a browser that can only give noisy pixels fails, until the noise is turned off', async ({ page }) => {
  const decode = await openDecoder(page, ['no ImageDecoder', 'no VideoFrame', 'noisy canvas']);
  await expect(decode(encodePng(RAMP))).rejects.toThrow('[Error] This browser adds noise');
  await applyQuirks(page, ['exact canvas']);
  expect(computeMaxDifference((await decode(encodePng(RAMP))).rgba, RAMP.data)).toBe(0);
});

test('running out of memory is not blamed on the file', async ({ page }) => {
  const decode = await openDecoder(page, ['no ImageDecoder', 'no memory for a bitmap']);
  await expect(decode(encodePng(RAMP))).rejects.toThrow('[InvalidStateError] The ImageBitmap could not be allocated');
  const tiff = new Uint8Array(UTIF.encodeImage(RAMP.data, 37, 21));
  await decode(tiff);
  await applyQuirks(page, ['no memory for an array']);
  await expect(decode(tiff)).rejects.toThrow('[RangeError] Array buffer allocation failed');
});

test('fine stripes scale down to an even grey, and only a grey file is stored grey', async ({ page }) => {
  const decode = await openDecoder(page);
  const stripes = paintImage(1600, 800, (x) => Array(3).fill(x % 2 ? 255 : 0));
  for (const [file, storedGrey] of [
    [encodePng(stripes, 0), true],
    [jpeg.encode(stripes, 95).data, false],
  ] as const) {
    const image = await decode(file, 100);
    expect(image).toMatchObject({ width: 100, height: 50, storedGrey });
    expect(computeMaxDifference(image.rgba, paintImage(100, 50, () => [128, 128, 128]).data)).toBeLessThan(4);
  }
});

test('tiny, empty, truncated, corrupt, foreign and huge files each have an outcome', async ({ page }) => {
  const decode = await openDecoder(page);
  expect([...(await decode(encodePng(paintImage(1, 1, () => [9, 8, 7])))).rgba]).toEqual([9, 8, 7, 255]);
  await expect(decode(Buffer.of())).rejects.toThrow(/InvalidImageError.*empty/);
  await expect(decode(Buffer.from('<html>Not found</html>'))).rejects.toThrow(/InvalidImageError.*not a JPEG/);
  for (const file of [encodePng(RAMP), jpeg.encode(RAMP).data, new Uint8Array(UTIF.encodeImage(RAMP.data, 37, 21))]) {
    await expect(decode(file.subarray(0, file.length - 40))).rejects.toThrow(/InvalidImageError.*cut short/);
  }
  // The header is intact, so it is the browser's decoder that rejects it.
  const corrupt = encodePng(RAMP);
  await expect(decode(corrupt.fill(255, 41, 60))).rejects.toThrow(/InvalidImageError.*damaged/);
  const huge = encodePng(RAMP);
  huge.writeUInt32BE(6_000_000, 16);
  await expect(decode(huge)).rejects.toThrow(/InvalidImageError.*120 megapixels/);
});

test('real HEIC, AVIF and WebP files decode, unless they are truncated', async ({ page }) => {
  const directory = findSharedData('formats');
  test.skip(!directory);
  const decode = await openDecoder(page);
  for (const name of readdirSync(directory!, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /\.(heic|avif|webp)$/.test(name),
  )) {
    const file = readFileSync(`${directory}/${name}`);
    expect(new Set((await decode(file, 64)).rgba).size, name).toBeGreaterThan(20);
    await expect(decode(file.subarray(0, file.length / 2)), name).rejects.toThrow(/InvalidImageError.*cut short/);
  }
});
