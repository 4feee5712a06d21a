import * as fc from 'fast-check';
import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';
import { expect, it } from 'vitest';
import { readHeader } from './header.ts';

const side = fc.integer({ min: 1, max: 40 });
const files = fc
  .tuple(fc.constantFrom('jpeg', 'png'), side, side, fc.boolean())
  .map(([format, width, height, isGrey]) => {
    const image = new PNG({ width, height });
    const bytes = format === 'png' ? PNG.sync.write(image, { colorType: isGrey ? 4 : 2 }) : jpeg.encode(image).data;
    return { bytes, header: { format, width, height, storedGrey: isGrey && format === 'png' } };
  });

it('reads format, size and greyness from the content', async () => {
  await fc.assert(fc.property(files, ({ bytes, header }) => void expect(readHeader(bytes)).toEqual(header)));
});

it('rejects a file that is truncated anywhere before its end marker', async () => {
  await fc.assert(
    fc.property(files, fc.nat(), ({ bytes }, cut) => {
      expect(() => readHeader(bytes.subarray(0, 4 + (cut % (bytes.length - 8))))).toThrow('cut short');
    }),
  );
});

it('returns a header or throws InvalidImageError for any corruption', async () => {
  await fc.assert(
    fc.property(files, fc.array(fc.tuple(fc.nat(200), fc.nat(255))), ({ bytes }, changes) => {
      for (const [offset, value] of changes) bytes[offset] = value;
      try {
        expect(readHeader(bytes).width).toBeGreaterThan(0);
      } catch (error) {
        expect(error.name).toBe('InvalidImageError');
        expect(error.message).toMatch(/damaged|not a JPEG|megapixels|12-bit/);
      }
    }),
  );
});
