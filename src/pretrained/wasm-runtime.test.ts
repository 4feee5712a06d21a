// Holds each kernel against the same operation on tfjs in float32.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom } from '../math/random.ts';
import { computeCosine } from '../testing/reference-metrics.ts';
import { createKernelHeap } from './kernel-heap.ts';
import { packLinear } from './prepare-model.ts';
import { DEFAULT_DEVICE, loadTfjsRuntime } from './tfjs-runtime.ts';
import { loadWasmRuntime } from './wasm-runtime.ts';

const heap = await createKernelHeap();

function createMatrix(seed, rows, cols, amplitude = 1) {
  const random = createRandom(seed);
  return { rows, cols, data: Float32Array.from({ length: rows * cols }, () => amplitude * (2 * random.float() - 1)) };
}

/** Returns the output of `compute` on tfjs, after checking that both builds give the same, and theirs. */
async function computeOnBackends(compute, matrices = {}, weightKind = 'linear') {
  const weights = {
    tensors: new Map(
      Object.entries(matrices).map(([name, { rows, cols }]) => [
        name,
        { kind: rows > 1 ? weightKind : 'vector', rows, cols },
      ]),
    ),
    readFloats: (name) => matrices[name],
    readQuantised: (name) => packLinear(heap, matrices[name].data, matrices[name].rows, matrices[name].cols),
  };
  const runtimes = [
    await loadTfjsRuntime(weights, 'erf', DEFAULT_DEVICE),
    await loadWasmRuntime(weights, 'relaxed'),
    await loadWasmRuntime(weights, 'plain'),
  ];
  const [expected, actual, plain] = await Promise.all(
    runtimes.map(async (runtime) => (await runtime.run((operations) => [compute(operations)]))[0].data),
  );
  expect(Buffer.from(actual.buffer).equals(Buffer.from(plain.buffer))).toBe(true);
  expect(actual.length).toBe(expected.length);
  return {
    actual,
    expected,
    maxError: actual.reduce((max, value, index) => Math.max(max, Math.abs(value - expected[index])), 0),
  };
}

const multiply = (x, weight, kind) =>
  computeOnBackends(
    (operations) => operations.linear(operations.upload(x), 'layer'),
    { 'layer.weight': weight, 'layer.bias': createMatrix(9, 1, weight.rows) },
    kind,
  );

test.for([
  ['linear', 0.999],
  ['float-linear', 0.99999],
])('a %s layer of any shape matches floats', async ([kind, minCosine]) => {
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 90 }),
    fc.constantFrom(64, 588, 3072),
    async (rowCount, width) => {
      const { actual, expected } = await multiply(createMatrix(1, rowCount, width), createMatrix(2, 24, width), kind);
      expect(computeCosine(actual, expected)).toBeGreaterThan(minCosine);
    },
  );
  await fc.assert(property, {
    numRuns: 10,
    examples: [
      [90, 3072],
      [1, 588],
    ],
  });
});

test('the 16-bit sums do not overflow when an input is parallel to a row of weights', async () => {
  // A single non-zero value rotates to values of equal magnitude, which maximises each lane's sum.
  const weight = createMatrix(1, 16, 128);
  for (let row = 0; row < 8; row++) weight.data.fill(0, row * 128, (row + 1) * 128)[row * 129] = 7;
  const x = { rows: 32, cols: 128, data: Float32Array.of(...weight.data, ...weight.data.map((value) => -value)) };
  expect((await multiply(x, weight)).maxError).toBeLessThan(2);
});

test('a large component that all rows share does not hide their differences', async () => {
  const x = createMatrix(1, 20, 128);
  for (let row = 0; row < x.rows; row++) x.data[row * 128 + 5] += 300;
  const { actual, expected } = await multiply(x, createMatrix(2, 64, 128));
  const subtractRows = (values) => values.slice(0, 64).map((value, index) => value - values[64 + index]);
  expect(computeCosine(subtractRows(actual), subtractRows(expected))).toBeGreaterThan(0.999);
});

test('attention with several heads matches floats for any number of tokens', async () => {
  const count = fc.integer({ min: 1, max: 40 });
  const property = fc.asyncProperty(
    count,
    count,
    fc.constantFrom(0, 1, 30),
    async (queryCount, keyCount, amplitude) => {
      const inputs = [
        createMatrix(1, queryCount, 192, amplitude),
        createMatrix(2, keyCount, 192),
        createMatrix(3, keyCount, 192),
      ];
      const { maxError } = await computeOnBackends((operations) =>
        operations.attend(...inputs.map(operations.upload), 1),
      );
      expect(maxError).toBeLessThan(0.005);
    },
  );
  await fc.assert(property, { numRuns: 20 });
});

test.for([0, 5, 1e4])('GELU and layer normalisation match floats at amplitude %d', async (amplitude) => {
  const x = createMatrix(1, 7, 128, amplitude);
  const norm = { 'norm.weight': createMatrix(2, 1, 128), 'norm.bias': createMatrix(3, 1, 128) };
  expect((await computeOnBackends((operations) => operations.gelu(operations.upload(x)))).maxError).toBeLessThan(1e-3);
  expect(
    (await computeOnBackends((operations) => operations.normalise(operations.upload(x), 'norm'), norm)).maxError,
  ).toBeLessThan(1e-5);
});
