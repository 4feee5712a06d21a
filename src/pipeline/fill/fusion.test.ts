import { expect, test } from 'vitest';
import { range, sum } from '../../math/arrays.ts';
import { toByteRow } from '../../math/byte-products.ts';
import { getRows, stackRows } from '../../math/matrix.ts';
import { computeDotProducts } from '../../math/products.ts';
import { createRandom } from '../../math/random.ts';
import { takeVectors } from '../../math/vectors.ts';
import { computeProbabilities, fitWeights } from './fusion.ts';
import { computeGram, expandGram } from './gram.ts';

function drawMargins(rowCount, slotCount, scale) {
  const random = createRandom(1);
  const [offsets, ...sources] = range(4).map(() =>
    stackRows(range(rowCount).map(() => range(slotCount).map(() => scale * (random.float() - 0.5)))),
  );
  return { offsets, computeSource: (index) => sources[index] };
}

test('the probabilities are the softmax of the offsets and the weighted margins', () => {
  const margins = drawMargins(20, 12, 15);
  const weights = [0.7, 0, 1.5];
  getRows(computeProbabilities(margins, weights)).forEach((row, rowIndex) => {
    const getEntry = ({ data }, slot) => data[rowIndex * 12 + slot];
    const exponentials = range(12).map((slot) =>
      Math.exp(
        getEntry(margins.offsets, slot) +
          sum(weights.map((weight, source) => weight * getEntry(margins.computeSource(source), slot))),
      ),
    );
    row.forEach((probability, slot) =>
      expect((probability * sum(exponentials)) / exponentials[slot]).toBeCloseTo(1, 4),
    );
  });
});

test('the fitted weights are those that drew the true slots', () => {
  const margins = drawMargins(4000, 8, 4);
  const expectedWeights = [1.5, 0, 0.5];
  const random = createRandom(2);
  const trueSlots = getRows(computeProbabilities(margins, expectedWeights)).map((row) => {
    let remainder = 0.99999 * random.float();
    return row.findIndex((probability) => (remainder -= probability) < 0);
  });
  const weights = fitWeights(margins, [1, 1, 1], range(4000), trueSlots);
  weights.forEach((weight, source) => expect(Math.abs(weight - expectedWeights[source])).toBeLessThan(0.1));
});

test('a Gram matrix that is updated from another has the products of its own rows', () => {
  const random = createRandom(3);
  const rows = range(12).map(() => toByteRow(Float32Array.from(range(32), () => random.float() - 0.5)));
  const vectors = { kind: 'bytes', width: 32, rows };
  const updated = takeVectors(vectors, [11, 0, 2, 2, 3, 10, 5, 6, 7, 11]);
  const gram = computeGram(updated, computeGram(takeVectors(vectors, range(9))));
  const expected = computeDotProducts([updated], [updated]).data;
  expandGram(gram, updated.rows).data.forEach((product, index) => expect(product).toBeCloseTo(expected[index], 5));
});
