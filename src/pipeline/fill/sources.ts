// A column's sources of evidence. Each needs one of a record's inputs.
import { listSimilarityWeights } from '../../learn/neighbours/embedding.ts';
import { sum, takeElements } from '../../math/arrays.ts';
import type { Features, SparseRow, SparseVectors, Vectors } from '../../math/vectors.ts';
import { encodeTexts, getLexiconTokeniser, type Lexicon } from '../../text/lexicon.ts';
import type { FieldContent } from './fields.ts';
import { findDistinct } from './gram.ts';
import { createMemo, getMemoised, type Memo } from './memo.ts';
import type { ColumnModel, Field } from './model.ts';

/** The bits of an input mask. Each field has one more. */
export const IMAGE_INPUT = 1;
/** The record's text names a value. */
export const NAME_INPUT = 2;
/** Another record of the same product or image is an example. */
export const SIBLING_INPUT = 4;
export const getFieldInput = (fieldIndex: number): number => 8 << fieldIndex;

/** The names of the values are worth about this many examples. */
export const DESCRIPTION_EXAMPLE_COUNT = 30;

/** The image features of some records, after the kernel maps. A record without an image has rows of zeros. */
export interface ImageInputs {
  readonly features: Features;
  /** Those of the text model, before its kernel map. */
  readonly embeddings?: Vectors;
  /** 1 where the record's image is unlike those of the examples. */
  readonly isNovel: Uint8Array;
  readonly hasImage: (recordIndex: number) => boolean;
}

export interface ColumnInputs {
  /** For each record, the inputs that it has. */
  readonly masks: Int32Array;
  /** The regressions' inputs: the image features, the words of each field, and the names of values. */
  readonly vectors: Features;
  readonly embeddings?: Vectors;
  /** fields x records */
  readonly contents: readonly (readonly FieldContent[])[];
  /** Only while training: the choices of the examples in a record's group, with and without its own. */
  readonly getGroupChoices?: (recordIndex: number) => { all: readonly number[]; others: readonly number[] };
}

export interface Source {
  /** 0 where it needs no input. */
  readonly input: number;
  /** Its weight before any example is seen. */
  readonly priorWeight: number;
}

/** In the order of `createMargins`. */
export function listSources(
  imageFeatures: Features,
  fields: readonly Field[],
  description?: { exampleCount: number },
): Source[] {
  const imageWeights = listSimilarityWeights(imageFeatures);
  const regressionTrust = description
    ? (description.exampleCount + 1) / (description.exampleCount + DESCRIPTION_EXAMPLE_COUNT)
    : 1;
  return [
    ...imageWeights.map((weight) => ({
      input: IMAGE_INPUT,
      priorWeight: (4 * regressionTrust * weight) / sum(imageWeights),
    })),
    ...fields.map((_, fieldIndex) => ({ input: getFieldInput(fieldIndex), priorWeight: 1 })),
    { input: NAME_INPUT, priorWeight: 0.5 },
    ...fields.flatMap(({ isText }, fieldIndex) =>
      isText
        ? [
            { input: NAME_INPUT, priorWeight: 3 },
            { input: getFieldInput(fieldIndex), priorWeight: 1 },
          ]
        : [],
    ),
    { input: SIBLING_INPUT, priorWeight: 1 },
    { input: 0, priorWeight: 0.5 * regressionTrust },
    ...(description ? [{ input: IMAGE_INPUT, priorWeight: 2 }] : []),
  ];
}

/** About what a sparse row of a title and its entry in a map take. */
const ROW_BYTE_SIZE = 400;

/** Equal keys get the same row object, also in the next training if `inputs` are the same, so products are reused. */
function encodeDistinct(
  keys: readonly string[],
  encode: (keys: string[]) => readonly SparseRow[],
  { memo, key, inputs }: { memo: Memo; key: string; inputs: readonly unknown[] },
): SparseRow[] {
  const { firstIndices, positions } = findDistinct(keys);
  const distinctKeys = takeElements(keys, firstIndices);
  const rowsByKey = getMemoised(memo, {
    ...{ key, inputs },
    compute: () => new Map<string, SparseRow>(),
    getByteSize: () => distinctKeys.length * ROW_BYTE_SIZE,
  });
  const newKeys = distinctKeys.filter((rowKey) => !rowsByKey.has(rowKey));
  encode(newKeys).forEach((row, index) => rowsByKey.set(newKeys[index], row));
  return takeElements(
    distinctKeys.map((rowKey) => rowsByKey.get(rowKey) as SparseRow),
    positions,
  );
}

/** Lets a regression learn that one name is less reliable than another, or stands for another value. */
function encodeNames(contents: ColumnInputs['contents'], valueCount: number, memo: Memo): SparseVectors {
  const keys = contents[0].map((_, recordIndex) => {
    let key = '';
    contents.forEach((content, fieldIndex) => {
      for (const value of content[recordIndex].named) key += `${fieldIndex * valueCount + value} `;
    });
    return key;
  });
  function encodeKey(key: string): SparseRow {
    const indices = Uint32Array.from(key.split(' ').slice(0, -1), Number).sort();
    return { indices, values: new Float32Array(indices.length).fill(indices.length ** -0.5) };
  }
  const rows = encodeDistinct(keys, (newKeys) => newKeys.map(encodeKey), { memo, key: 'names', inputs: [] });
  return { kind: 'sparse', width: contents.length * valueCount, rows };
}

function encodeWords(lexicon: Lexicon, content: readonly FieldContent[], memo: Memo, key: string): SparseVectors {
  const rows = encodeDistinct(
    content.map(({ text }) => text),
    (texts) => encodeTexts(lexicon, texts).rows,
    { memo, key, inputs: [getLexiconTokeniser(lexicon), ...lexicon.words, ...(lexicon.idf ?? [])] },
  );
  return { kind: 'sparse', width: lexicon.words.length, rows };
}

export function encodeInputs(
  { column, fields, values }: Pick<ColumnModel, 'column' | 'fields' | 'values'>,
  { features, embeddings, hasImage }: ImageInputs,
  contents: ColumnInputs['contents'],
  memo = createMemo(),
): ColumnInputs {
  const words = fields.map(({ lexicon }, fieldIndex) =>
    encodeWords(lexicon, contents[fieldIndex], memo, `words ${fieldIndex} ${column}`),
  );
  const names = encodeNames(contents, values.length, memo);
  const masks = new Int32Array(names.rows.length).map((_, recordIndex) => (hasImage(recordIndex) ? IMAGE_INPUT : 0));
  [names, ...words].forEach(({ rows }, index) => {
    const input = index === 0 ? NAME_INPUT : getFieldInput(index - 1);
    rows.forEach(({ indices }, recordIndex) => (masks[recordIndex] |= indices.length > 0 ? input : 0));
  });
  return { masks, vectors: [...features, ...words, names], embeddings, contents };
}

/** Whether the text of a record names every value of a choice. */
export function isNamed({ contents }: ColumnInputs, recordIndex: number, valueIndices: readonly number[]): boolean {
  return valueIndices.every((value) => contents.some((content) => content[recordIndex].named.includes(value)));
}
