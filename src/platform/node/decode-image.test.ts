import sharp from 'sharp';
import { expect, test } from 'vitest';
import { addJpegProfile, createIccProfile } from '../../testing/image-files.ts';
import { decodeImage } from './decode-image.ts';

function paintImage(width, height, getColour) {
  const data = Buffer.alloc(4 * width * height, 255);
  for (let pixel = 0; pixel < width * height; pixel++)
    data.set(getColour(pixel % width, Math.floor(pixel / width)), 4 * pixel);
  return { data, encoder: sharp(data, { raw: { width, height, channels: 4 } }) };
}

const paintRamp = () => paintImage(37, 21, (x, y) => [6 * x, 10 * y, 200 - 3 * x]);
const encodeJpeg = (encoder) => encoder.jpeg({ quality: 100, chromaSubsampling: '4:4:4' }).toBuffer();
const decode = async (file, maxSide = 640) => decodeImage(new Uint8Array(await file).buffer, maxSide);
const computeMaxDifference = (a, b) => a.reduce((max, value, index) => Math.max(max, Math.abs(value - b[index])), 0);

test.each([
  ['jpeg', { quality: 100, chromaSubsampling: '4:4:4' }],
  ['png', {}],
  ['webp', { lossless: true }],
  ['avif', { lossless: true, effort: 0 }],
  ['tiff', { compression: 'lzw' }],
])('%s decodes to its pixels', async (format, options) => {
  const { data, encoder } = paintRamp();
  const image = await decode(encoder.removeAlpha().toFormat(format, options).toBuffer());
  expect(image).toMatchObject({ width: 37, height: 21, storedGrey: false });
  expect(computeMaxDifference(image.rgba, data)).toBeLessThan(5);
});

test('a BMP decodes, although sharp has no decoder for it', async () => {
  const header = '424d3a0000000000000036000000280000000100000001000000010018000000000004000000';
  const file = Buffer.concat([Buffer.from(header, 'hex'), Buffer.alloc(16), Buffer.of(7, 8, 9, 0)]);
  expect([...(await decode(file)).rgba]).toEqual([9, 8, 7, 255]);
});

test('transparency is composited over white, and alpha is preserved', async () => {
  const { encoder } = paintImage(2, 1, (x) => (x ? [200, 100, 0, 128] : [0, 0, 0, 0]));
  const { rgba } = await decode(encoder.png().toBuffer());
  expect(computeMaxDifference(rgba, [255, 255, 255, 0, 227, 177, 127, 128])).toBeLessThan(2);
});

test('the EXIF orientation and the colour profile are each applied once', async () => {
  const rotated = await decode(encodeJpeg(paintRamp().encoder.withMetadata({ orientation: 6 })));
  const clockwise = paintImage(21, 37, (x, y) => [6 * y, 10 * (20 - x), 200 - 3 * y]);
  expect(rotated.width).toBe(21);
  expect(computeMaxDifference(rotated.rgba, clockwise.data)).toBeLessThan(5);

  const wideRed = addJpegProfile(
    await encodeJpeg(paintImage(128, 128, () => [184, 50, 48]).encoder),
    createIccProfile('p3'),
  );
  // At 32, the JPEG is reduced as it is decoded, by the other library.
  for (const maxSide of [128, 32]) {
    const { rgba } = await decode(wideRed, maxSide);
    expect(computeMaxDifference(rgba.subarray(0, 4), [200, 30, 40, 255])).toBeLessThan(5);
  }
});

test('fine stripes scale down to an even grey', async () => {
  const { encoder } = paintImage(1600, 800, (x) => Array(3).fill(x % 2 ? 255 : 0));
  encoder.removeAlpha().toColourspace('b-w');
  for (const file of [encoder.clone().png().toBuffer(), encodeJpeg(encoder)]) {
    const image = await decode(file, 100);
    expect(image).toMatchObject({ width: 100, height: 50, storedGrey: true });
    expect(computeMaxDifference(image.rgba, paintImage(100, 50, () => [128, 128, 128]).data)).toBeLessThan(4);
  }
});

test('a truncated or corrupt file is invalid', async () => {
  const truncated = (await encodeJpeg(paintRamp().encoder)).subarray(0, -40);
  const png = await paintRamp().encoder.png().toBuffer();
  const dataOffset = png.indexOf('IDAT') + 4;
  for (const file of [truncated, png.fill(255, dataOffset, dataOffset + 20)])
    await expect(decode(file)).rejects.toMatchObject({ name: 'InvalidImageError' });
});
