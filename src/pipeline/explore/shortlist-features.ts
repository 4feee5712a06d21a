// A run's vectors, adapted to finding other views of one object, whatever they were made for.
import { LAYOUTS } from '../../learn/encodings/regions.ts';
import { findIndices } from '../../math/arrays.ts';
import type { Features, Vectors } from '../../math/vectors.ts';
import type { FeatureSettings } from '../extractors/registry.ts';
import type { FittedExtractor } from '../run.ts';

/** Beside Fisher vectors, these summaries of a cut-out object make the ranking worse. */
const COARSE_KINDS = new Set(['colour', 'texture', 'shape']);

const isFisher = (settings: FeatureSettings) => 'encoding' in settings && settings.encoding.kind === 'fisher';

function adaptVectors(vectors: Vectors, settings: FeatureSettings): Vectors {
  const encoding = 'encoding' in settings ? settings.encoding : undefined;
  if (vectors.kind === 'bytes' && encoding?.kind === 'fisher') {
    // The first region is the whole image. Another view has its parts in other regions.
    const width = vectors.width / LAYOUTS[encoding.regions].regions.length;
    const rows = vectors.rows.map(({ bytes, scale }) => ({ bytes: bytes.subarray(0, width), scale }));
    return { ...vectors, width, rows };
  }
  const isCounts = settings.kind === 'hsv' || (encoding?.kind === 'histogram' && encoding.scaling !== 'square-root');
  // Square roots keep the fullest bins from dominating.
  return vectors.kind === 'dense' && isCounts
    ? { ...vectors, rows: vectors.rows.map((row) => row.map(Math.sqrt)) }
    : vectors;
}

/** `features` has the vectors of each of `extractors`, of which at least one is not text. */
export function selectShortlistFeatures(features: Features, extractors: readonly FittedExtractor[]): Features {
  const hasFisher = extractors.some(({ settings }) => isFisher(settings));
  return findIndices(
    extractors,
    ({ settings: { kind } }) => kind !== 'text' && !(hasFisher && COARSE_KINDS.has(kind)),
  ).map((index) => adaptVectors(features[index], extractors[index].settings));
}
