import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { takeRows } from '../math/matrix.ts';
import { toMatrix } from '../math/vectors.ts';
import { toSparseVectors, createHistogramExamples } from '../testing/examples.ts';
import { serialiseNpy } from './feature-files.ts';

it('writes an aligned header and then the chosen rows', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(9)), fc.integer({ min: 1, max: 200 }), async (rowIndices, width) => {
      const [dense] = createHistogramExamples(1, { count: 10, width }).features;
      const features = [dense, toSparseVectors(toMatrix([dense]))];
      const file = await new Blob([...serialiseNpy(features, rowIndices)]).arrayBuffer();
      const start = 10 + new DataView(file).getUint16(8, true);
      const header = Buffer.from(file, 0, start).toString('latin1');
      expect(start % 64).toBe(0);
      expect(header.slice(0, 8)).toBe('\x93NUMPY\x01\x00');
      expect(header).toMatch(new RegExp(`'shape': \\(${rowIndices.length}, ${2 * width}\\), \\} *\n$`));
      expect(new Float32Array(file, start)).toEqual(takeRows(toMatrix(features), rowIndices).data);
    }),
  );
});
