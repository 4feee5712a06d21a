import { crc32, deflateSync } from 'node:zlib';
import * as fc from 'fast-check';
import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';
import { describe, expect, it, vi } from 'vitest';
import { readHeader } from '../../dataset/images/header.ts';
import { createImageSource } from '../../dataset/stored-files.ts';
import { addJpegProfile, createIccProfile, createTiff } from '../../testing/image-files.ts';
import { convertToSrgb, getColourTransform } from './colour-profile.ts';
import { decodeImage } from '../browser/decode/decode-image.ts';

const RED = [200, 30, 40];
const expectRed = (rgba, tolerance = 0) =>
  RED.forEach((level, channel) => expect(Math.abs(rgba[channel] - level)).toBeLessThanOrEqual(tolerance));
const decode = (file) => decodeImage(new Uint8Array(file).buffer, 100);
const createPage = (data, tags = {}) => ({
  data: new Uint8Array(data.buffer),
  tags: { 256: [1], 257: [1], 258: [8, 8, 8], 262: [2], 277: [3], ...tags },
});

describe('colour profiles', () => {
  it.each([
    ['p3', [184, 50, 48]],
    ['adobe', [172, 35, 44]],
    ['prophoto', [134, 58, 36]],
  ])('the same red is read from %s, and white stays white', async (name, stored) => {
    const tags = { 256: [2], 34675: [...createIccProfile(name)] };
    const { rgba } = await decode(createTiff([createPage(Uint8Array.of(...stored, 255, 255, 255), tags)]));
    expectRed(rgba, 3);
    expect([...rgba.subarray(4)]).toEqual([255, 255, 255, 255]);
  });

  it('Display P3 may be named without a profile', () => {
    const rgba = Uint8Array.of(184, 50, 48, 255);
    convertToSrgb(rgba, getColourTransform('display-p3'));
    expectRed(rgba, 3);
  });

  it('an sRGB profile, or a truncated one, changes nothing', async () => {
    expect(getColourTransform(createIccProfile('srgb'))).toBeUndefined();
    const profile = createIccProfile('p3');
    await fc.assert(fc.property(fc.nat(290), (end) => getColourTransform(profile.subarray(0, end)) === undefined));
  });

  it('is found in a JPEG and in a PNG', () => {
    const [image, profile] = [new PNG({ width: 2, height: 2 }), createIccProfile('p3')];
    const body = Buffer.concat([Buffer.from('iCCPname\0\0'), deflateSync(profile)]);
    const encodeInteger = (value) => Buffer.from(Uint32Array.of(value).buffer).swap32();
    const png = PNG.sync.write(image);
    const chunk = [encodeInteger(body.length - 4), body, encodeInteger(crc32(body))];
    for (const file of [
      addJpegProfile(jpeg.encode(image).data, profile),
      Buffer.concat([png.subarray(0, 33), ...chunk, png.subarray(33)]),
    ])
      expect([...readHeader(file).colourProfile]).toEqual([...profile]);
  });
});

describe('TIFF', () => {
  const floats = Float32Array.from(RED, (level) => level / 255);
  const floatTags = { 258: [32, 32, 32], 339: [3, 3, 3] };
  const planes = [3, 2, 1, 0].flatMap((byte) => RED.map((_, index) => new Uint8Array(floats.buffer)[4 * index + byte]));
  const differences = Uint8Array.from(planes, (byte, index) => byte - (planes[index - 3] ?? 0));
  const inks = Uint16Array.from([...RED, 255], (level) => 256 * (255 - level) + 7);
  const thumbnail = createPage(new Uint8Array(3), { 254: [1] });

  it.each([
    ['16-bit CMYK', [createPage(inks, { 258: [16, 16, 16, 16], 262: [5], 277: [4] })]],
    ['floating point', [createPage(floats, floatTags)]],
    ['floating point with a predictor', [createPage(differences, { ...floatTags, 317: [3] })]],
    ['a thumbnail first', [thumbnail, createPage(Uint8Array.from(RED))]],
  ])('reads %s, also as BigTIFF', async (_, pages) => {
    for (const isBig of [false, true]) expectRed((await decode(createTiff(pages, isBig))).rgba);
  });

  it.each([
    ['JPEG-compressed CMYK', createPage(new Uint8Array(4), { 259: [7], 262: [5], 277: [4] })],
    ['outside 0 to 1', createPage(Float32Array.from(RED), floatTags)],
    ['32 bits per sample', createPage(Uint32Array.from(RED), { 258: [32, 32, 32] })],
    ['signed samples', createPage(Int8Array.from(RED), { 339: [2, 2, 2] })],
  ])('is refused for %s', async (reason, page) => {
    await expect(decode(createTiff([page]))).rejects.toThrow(reason);
  });
});

describe('a large file', () => {
  const padding = new Uint8Array(33_000_000);
  const hugePng = PNG.sync.write(new PNG({ width: 1, height: 1 }));
  hugePng.writeUInt32BE(120_000_001, 16);
  const readImage = async (file) => (await createImageSource(new Map([['a', file]])).read(['a']))[0];

  it.each([
    ['not a JPEG', () => [padding]],
    ['120,000,001 × 1 it is over', () => [hugePng, padding]],
    ['100,000 × 3,000 it is over', () => [createTiff([createPage(padding, { 256: [100_000], 257: [3000] })])]],
  ])('is refused without being read: %s', async (reason, createParts) => {
    const file = new File(createParts(), 'a');
    const readWhole = vi.spyOn(file, 'arrayBuffer');
    for (const stored of [file, { pack: file, start: 0, end: file.size }]) {
      const bytes = await readImage(stored);
      expect(bytes.byteLength).toBeLessThanOrEqual(4_000_000);
      await expect(decode(bytes)).rejects.toThrow(reason);
    }
    expect(readWhole).not.toHaveBeenCalled();
  });

  it('is read whole at the pixel limit', async () => {
    const file = new File([createTiff([createPage(padding, { 256: [12_000], 257: [10_000] })])], 'a');
    expect((await readImage(file)).byteLength).toBe(file.size);
  });
});
