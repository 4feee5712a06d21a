import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { kernelSvm } from '../learn/learners/kernel-svm.ts';
import { dot, range, sum } from '../math/arrays.ts';
import { stackRows, getRow, getRows } from '../math/matrix.ts';
import { toMatrix } from '../math/vectors.ts';
import { toSparseVectors, toDenseVectors, fitWith, createHistogramExamples } from '../testing/examples.ts';
import { serialiseLibsvmData, serialiseLibsvmModel } from './libsvm.ts';

function parseLine(line, width) {
  const [label, ...entries] = line.trim().split(' ');
  const row = new Float32Array(width);
  for (const [index, value] of entries.map((entry) => entry.split(':'))) row[index - 1] = value;
  return { label: Number(label), row };
}

it('numbers features from 1 across all parts, and leaves zeros out', () => {
  const features = [
    toDenseVectors(
      stackRows([
        [0, 0.5],
        [0, 0],
      ]),
    ),
    toSparseVectors(
      stackRows([
        [3, 0],
        [0, 0],
      ]),
    ),
  ];
  expect([...serialiseLibsvmData(features, [1, 0], (rowIndex) => rowIndex - 1)]).toEqual(['0\n', '-1 2:0.5 3:3\n']);
});

it('writes values that read back as the same floats', async () => {
  const value = fc.float({ noNaN: true, noDefaultInfinity: true }).map((drawn) => drawn + 0);
  await fc.assert(
    fc.property(fc.array(value, { minLength: 1 }), (row) => {
      const [line] = serialiseLibsvmData([toDenseVectors(stackRows([row]))], [0], () => 1);
      expect(parseLine(line, row.length).row).toEqual(Float32Array.from(row));
    }),
  );
});

it('writes models whose own formula gives our log-odds', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.constantFrom('rbf', 'linear'), fc.nat(2), (seed, kernel, output) => {
      const examples = createHistogramExamples(seed, { count: 24 });
      const { model } = fitWith(kernelSvm, examples, { kernel, c: [10], gamma: [5] });
      const [head, body] = [...serialiseLibsvmModel(model, output)].join('').split('SV\n');
      const readField = (name) => Number(head.match(new RegExp(`^${name} (\\S+)`, 'm'))[1]);
      const support = body
        .trim()
        .split('\n')
        .map((line) => parseLine(line, 12));
      expect(support.map(({ label }) => label > 0)).toEqual(
        range(readField('total_sv')).map((index) => index < readField('nr_sv')),
      );

      const scores = kernelSvm.score(model, examples.features);
      const computeKernel = (x, y) =>
        kernel === 'rbf' ? Math.exp(-readField('gamma') * (dot(x, x) + dot(y, y) - 2 * dot(x, y))) : dot(x, y);
      getRows(toMatrix(examples.features)).forEach((x, rowIndex) => {
        const decision = sum(support.map(({ label, row }) => label * computeKernel(x, row))) - readField('rho');
        expect(-(readField('probA') * decision + readField('probB'))).toBeCloseTo(getRow(scores, rowIndex)[output], 2);
      });
    }),
  );
});

it('rejects a kernel that LIBSVM lacks', () => {
  const { model } = fitWith(kernelSvm, createHistogramExamples(1), { kernel: 'intersection' });
  expect(() => [...serialiseLibsvmModel(model, 0)]).toThrow(/no intersection kernel/);
});
