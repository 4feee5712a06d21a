// Visual vocabularies as a YAML matrix of OpenCV's FileStorage: one row per word, on SIFT's scale of 0 to 255.
import { parse } from 'yaml';
import { z } from 'zod';
import { formatInteger } from '../dataset/limits.ts';
import { type Matrix, getRows } from '../math/matrix.ts';
import { formatFloat } from './feature-files.ts';

const DESCRIPTOR_LENGTH = 128;
const MAX_WORDS = 10_000;
/** Fits MAX_WORDS words at twenty characters per value. */
export const MAX_VOCABULARY_BYTES = 32e6;

export function* serialiseVocabulary(words: Matrix): Generator<string> {
  yield `%YAML:1.0\n---\nvocabulary: !!opencv-matrix\n   rows: ${words.rows}\n   cols: ${words.cols}\n   dt: f\n   data: [`;
  let separator = '';
  for (const word of getRows(words)) {
    yield `${separator}\n      ${Array.from(word, formatFloat).join(', ')}`;
    separator = ',';
  }
  yield ' ]\n';
}

const matrixSchema = z.object({ rows: z.int(), cols: z.int(), data: z.string() });

/** The file's matrices, under any name. */
function parseMatrices(text: string): z.output<typeof matrixSchema>[] {
  const standardYaml = text
    // OpenCV's first line is not valid YAML.
    .replace(/^\s*%YAML.*/, '')
    // As one string a long list parses far faster.
    .replace(/\bdata:\s*\[([^[\]]*)\]/g, (_, values: string) => `data: ${JSON.stringify(values.replace(/\s+/g, ' '))}`);
  const nodes = z.record(z.string(), z.unknown()).parse(parse(standardYaml, { logLevel: 'error' }));
  return Object.values(nodes).flatMap((node) => matrixSchema.safeParse(node).data ?? []);
}

/** `name` is the file's name, for error messages. */
export function readVocabulary(name: string, text: string): Matrix {
  const createError = (reason: string, cause?: unknown) =>
    new Error(`${name} cannot be used as a vocabulary: ${reason}`, { cause });
  let matrices;
  try {
    matrices = parseMatrices(text);
  } catch (error) {
    throw createError(
      'it is not complete OpenCV YAML. Save it with cv::FileStorage under a name that ends in .yml.',
      error,
    );
  }
  if (matrices.length === 0) throw createError('it holds no OpenCV matrix with its values written as text.');
  const candidates = matrices.filter(({ cols }) => cols === DESCRIPTOR_LENGTH);
  if (candidates.length === 0)
    throw createError(`its words have ${matrices[0].cols} values, and SIFT words have ${DESCRIPTOR_LENGTH}.`);
  if (candidates.length > 1)
    throw createError(`it holds ${candidates.length} matrices that could be one. Save the vocabulary alone.`);

  const [{ rows, cols, data: list }] = candidates;
  if (rows < 2 || rows > MAX_WORDS)
    throw createError(`it needs from 2 to 10,000 words, and has ${formatInteger(rows)}.`);
  const data = Float32Array.from(list.split(',').map((value) => (value.trim() ? Number(value) : NaN)));
  if (data.length !== rows * cols) throw createError(`it declares ${rows} × ${cols} values but holds ${data.length}.`);
  // Clustering in 32 bits can leave a centre slightly outside the range.
  if (!data.every((value) => value > -0.5 && value < 255.5))
    throw createError('SIFT words hold numbers from 0 to 255 only.');
  if (data.every((value) => value <= 1))
    throw createError('its words are normalised to unit length. Multiply them by 512, as OpenCV does.');
  return { rows, cols, data };
}
