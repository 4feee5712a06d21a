// What each word of a visual vocabulary looks like, from a sample of the images.
import { rankByScore } from '../../evaluate/ranking.ts';
import { mean, range, sum, takeElements } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import type { SparseRow } from '../../math/vectors.ts';
import type { Descriptors } from '../../vision/descriptors.ts';
import type { PipelineContext } from '../context.ts';
import { getEncoding } from '../extractors/local.ts';
import type { Codebook, LocalFeatureSettings } from '../extractors/registry.ts';
import { streamDescriptors } from '../features/image-pass.ts';
import type { FittedExtractor } from '../run.ts';
import { type DiscriminativeWord, type Groups, rankDiscriminativeWords } from './discriminative-words.ts';

const PATCHES_PER_WORD = 36;
/** Over all words. With more candidates, the selected patches are more typical. */
const MAX_CANDIDATES = 60_000;

export interface VisualWordsRequest {
  /** A sample of the images, in random order. */
  readonly paths: readonly string[];
  readonly extractor: FittedExtractor<LocalFeatureSettings, Codebook>;
  readonly maxSide: number;
  readonly seed: number;
  /** Indices into `paths`. */
  readonly groups: Groups;
}

/** Its position is as in the frames of `Descriptors`. */
export interface Patch {
  /** An index into the request's `paths`. */
  readonly imageIndex: number;
  readonly x: number;
  readonly y: number;
  readonly side: number;
}

interface VisualWord {
  /** Its mean fraction of an image's patches. */
  readonly frequency: number;
  /** The most typical first, each from a different image. */
  readonly patches: readonly Patch[];
}

export interface VisualWords {
  readonly words: readonly VisualWord[];
  /** For each group. */
  readonly discriminative: readonly (readonly DiscriminativeWord[])[];
}

interface Candidate {
  readonly patch: Patch;
  readonly descriptor: Uint8Array;
}

function createCandidate({ frames, values, depth }: Descriptors, index: number, imageIndex: number): Candidate {
  const [x, y, side] = frames.subarray(index * 3);
  return { patch: { imageIndex, x, y, side }, descriptor: values.slice(index * depth, (index + 1) * depth) };
}

/** The patches nearest to the candidates' centroid. */
function selectTypicalPatches(candidates: readonly Candidate[]): Patch[] {
  const centroid = range(candidates.at(0)?.descriptor.length ?? 0).map((index) =>
    mean(candidates.map(({ descriptor }) => descriptor[index])),
  );
  const scores = candidates.map(
    ({ descriptor }) => -sum(centroid.map((value, index) => (value - descriptor[index]) ** 2)),
  );
  return takeElements(candidates, rankByScore(scores).slice(0, PATCHES_PER_WORD)).map(({ patch }) => patch);
}

export async function collectVisualWords(
  context: PipelineContext,
  { paths, extractor: { settings, state: codebook }, maxSide, seed, groups }: VisualWordsRequest,
): Promise<VisualWords> {
  const width = codebook.words.rows;
  const candidates = range(width).map((): Candidate[] => []);
  const frequencies = new Float64Array(width);
  const rows: SparseRow[] = [];
  const random = createRandom(seed);
  const advance = context.clock.begin('Gathering patches', paths.length);
  for await (const descriptors of streamDescriptors(context, settings, maxSide, paths)) {
    const assigned = descriptors?.count ? getEncoding(settings).assignWords(codebook, descriptors) : [];
    const byWord = Map.groupBy(range(assigned.length), (index) => assigned[index]);
    const indices = Uint32Array.from(byWord.keys()).sort();
    const values = Float32Array.from(indices, (word) => (byWord.get(word)?.length ?? 0) / assigned.length);
    indices.forEach((word, entry) => (frequencies[word] += values[entry] / paths.length));
    for (const [word, members] of byWord) {
      if (descriptors && candidates[word].length < Math.max(MAX_CANDIDATES / width, PATCHES_PER_WORD))
        candidates[word].push(createCandidate(descriptors, members[random.below(members.length)], rows.length));
    }
    rows.push({ indices, values });
    advance(1);
  }
  return {
    words: range(width).map((word) => ({
      frequency: frequencies[word],
      patches: selectTypicalPatches(candidates[word]),
    })),
    discriminative: rankDiscriminativeWords({ kind: 'sparse', width, rows }, groups),
  };
}
