// Embeddings that came with the data. They are centred on the training mean and scaled to unit length, because the
// learners' costs assume that scale, and some models give every image a large common component.
import { z } from 'zod';
import { type EmbeddingFile, findEmbedding, listEmbeddingNames } from '../../dataset/embeddings/embeddings.ts';
import { dotFloats } from '../../math/arrays.ts';
import { type Extractor, type ExtractorInput, sumRows } from './extractor.ts';

const settings = z
  .object({
    kind: z.literal('embeddings'),
    file: z.string().default('').meta({
      title: 'File',
      description: 'The path of the .npy file. It may be empty if the data has only one.',
    }),
  })
  .meta({
    title: 'Your embeddings',
    description: 'Vectors from your own model: a .npy file with an index.csv beside it.',
  });

interface EmbeddingState {
  readonly name: string;
  readonly mean: Float32Array;
  /** Of the other embeddings in the training data, which must not be mistaken for these. */
  readonly otherNames: readonly string[];
}

const REMEDY =
  'Put a .npy file and an index.csv, whose “path” column names the image of each row, in the folder of images.';

const findRows = (files: readonly EmbeddingFile[], paths: readonly string[] = []) =>
  paths.flatMap((path) => findEmbedding(files, path) ?? []);

/** The files with the name of those that the model was trained on, or else the only others with their dimensions. */
function selectFiles({ name, mean, otherNames }: EmbeddingState, files: readonly EmbeddingFile[] = []) {
  const candidates = files.filter((file) => file.vectors.cols === mean.length && !otherNames.includes(file.name));
  const named = candidates.filter((file) => file.name === name);
  if (named.length > 0) return named;
  if (listEmbeddingNames(candidates).length === 1) return candidates;
  const found = files.map(({ path, vectors }) => `${path} (${vectors.cols} dimensions)`).join(', ');
  throw new Error(
    `This model was trained on the embeddings ${name} (${mean.length} dimensions), and needs them for these images too. ` +
      (found ? `The data has ${found}.` : REMEDY),
  );
}

function transformRecords(
  { name, mean }: EmbeddingState,
  files: readonly EmbeddingFile[],
  inputs: readonly ExtractorInput[],
) {
  return inputs.map(({ images }) => {
    const rows = findRows(files, images);
    if (rows.length === 0) {
      throw new Error(
        `The embeddings ${files.at(0)?.name ?? name} have no row for ${images?.[0]}. Add its row to the .npy file and to index.csv, or exclude the record.`,
      );
    }
    const centred = sumRows(rows, rows.length).map((value, index) => value - mean[index]);
    const norm = Math.sqrt(dotFloats(centred, centred)) || 1;
    return centred.map((value) => value / norm);
  });
}

export const externalEmbeddings: Extractor<typeof settings, EmbeddingState> = {
  settings,
  input: 'embeddings',
  fit({ file }, { records = [], embeddings = [] }) {
    const names = listEmbeddingNames(embeddings);
    const name = file || (names.length === 1 ? names[0] : '');
    const files = embeddings.filter((candidate) => candidate.name === name);
    if (names.length === 0) throw new Error(`The settings ask for embeddings, but none came with the data. ${REMEDY}`);
    if (files.length === 0)
      throw new Error(`Expected one of ${names.join(', ')} as the embeddings’ file, got “${file}”.`);
    const rows = records.flatMap(({ images }) => findRows(files, images));
    const mean = rows.length > 1 ? sumRows(rows, rows.length) : new Float32Array(files[0].vectors.cols);
    return Promise.resolve({ name, mean, otherNames: names.filter((other) => other !== name) });
  },
  load: (_, state) =>
    Promise.resolve({
      batchSize: Number.MAX_SAFE_INTEGER,
      transform: (inputs) => Promise.resolve(transformRecords(state, selectFiles(state, inputs[0].embeddings), inputs)),
    }),
};
