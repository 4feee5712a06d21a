import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { range } from '../math/arrays.ts';
import { stackRows } from '../math/matrix.ts';
import savedByOpenCv from '../testing/fixtures/opencv-vocabulary.yml?raw';
import { REFERENCE_INPUTS } from '../testing/reference-inputs.ts';
import { readVocabulary, serialiseVocabulary } from './opencv-vocabulary.ts';

const createFilledMatrix = (rows, cols, value = 7) => stackRows(range(rows).map(() => new Array(cols).fill(value)));
const toYaml = (words) => [...serialiseVocabulary(words)].join('');
const validYaml = toYaml(createFilledMatrix(2, 128));

it('reads back exactly what it wrote', async () => {
  const word = fc.array(fc.float({ min: 0, max: 255, noNaN: true }), { minLength: 127, maxLength: 127 });
  await fc.assert(
    fc.property(fc.array(word, { minLength: 2 }), (rows) => {
      const words = stackRows(rows.map((row) => [...row, 100]));
      expect(readVocabulary('words.yml', toYaml(words))).toEqual(words);
    }),
  );
});

it.each([
  ['another name for the matrix', validYaml.replace('vocabulary', 'dictionary')],
  ['Windows line ends', validYaml.replaceAll('\n', '\r\n')],
  ['no document marker, as OpenCV 2 writes it', validYaml.replace('---\n', '')],
  ['the header of OpenCV 5', validYaml.replace('%YAML:1.0', '%YAML 1.2')],
  ["OpenCV's spellings of numbers", validYaml.replace('7, 7,', '7., 7.00000000e+00,')],
  ['other entries beside it', `${validYaml}count: 2\nnote: "a: b"\n`],
])('reads a file with %s', (_, text) => {
  expect(readVocabulary('words.yml', text)).toEqual(createFilledMatrix(2, 128));
});

it.each([
  ['', /not complete OpenCV YAML/],
  [validYaml.slice(0, -40), /not complete OpenCV YAML/],
  ['<?xml version="1.0"?>\n<opencv_storage></opencv_storage>', /not complete OpenCV YAML/],
  ['count: 3', /no OpenCV matrix/],
  [toYaml(createFilledMatrix(2, 64)), /have 64 values/],
  [toYaml(createFilledMatrix(1, 128)), /from 2 to 10,000/],
  [validYaml.replace('rows: 2', 'rows: 3'), /declares 3 × 128 values but holds 256/],
  [validYaml.replace('7,', '.Nan,'), /from 0 to 255/],
  [toYaml(createFilledMatrix(2, 128, 0.1)), /Multiply them by 512/],
  [validYaml + validYaml.replace(/.*vocabulary/s, 'other'), /2 matrices/],
])('names the file and the cause of an error (%#)', (text, cause) => {
  expect(() => readVocabulary('words.yml', text)).toThrow(new RegExp(`^words.yml .*${cause.source}`));
});

it('reads a file that OpenCV saved', () => {
  expect(readVocabulary('words.yml', savedByOpenCv)).toEqual(REFERENCE_INPUTS.words);
});
