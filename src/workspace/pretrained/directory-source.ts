// Finds a model's files among those of a directory. Names and depth do not matter: size selects, and the hash decides.
import { sortBy } from 'es-toolkit';
import { type ModelFile, PRETRAINED_MODELS, type PretrainedModelId } from '../../pretrained/catalogue.ts';

const CHUNK_BYTES = 2 ** 22;

const getPath = (file: File) => file.webkitRelativePath || file.name;

/** The files that may be `modelFile`, likeliest first. */
export function findCandidates(files: readonly File[], { name, bytes }: ModelFile): File[] {
  return sortBy(
    files.filter(({ size }) => size === bytes),
    [(file) => Number(file.name !== name)],
  );
}

/** A file with the name of `modelFile` but not its size, whose verification says what is wrong with it. */
export function findDamagedFile(files: readonly File[], id: PretrainedModelId, modelFile: ModelFile): File | undefined {
  const pinnedSizes = Object.values(PRETRAINED_MODELS).flatMap((model) => model.files.map(({ bytes }) => bytes));
  const [family] = id.split('-');
  return sortBy(
    files.filter(({ name, size }) => name === modelFile.name && !pinnedSizes.includes(size)),
    [(file) => Number(!getPath(file).toLowerCase().includes(family))],
  ).at(0);
}

/** Reads one chunk ahead, so that the disk and the hash overlap. */
export async function* readFileChunks(file: File): AsyncGenerator<Uint8Array> {
  function readChunk(offset: number) {
    const reading = file.slice(offset, offset + CHUNK_BYTES).arrayBuffer();
    // A consumer that stops never awaits the last one.
    reading.catch(() => undefined);
    return reading;
  }
  let reading = readChunk(0);
  for (let offset = CHUNK_BYTES; offset - CHUNK_BYTES < file.size; offset += CHUNK_BYTES) {
    const buffer = await reading.catch((cause: unknown) => {
      throw new Error(`${getPath(file)} could not be read. It may have been moved or changed.`, { cause });
    });
    reading = readChunk(offset);
    yield new Uint8Array(buffer);
  }
}
