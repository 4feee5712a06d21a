// What the columns of a run share: the records' image features, groups and novelty. The costly parts are cached, so
// that retraining a column does not repeat them.
import { type Annotations, getColumnAnnotations } from '../../dataset/annotations.ts';
import type { DataRecord } from '../../dataset/record.ts';
import { groupByKeys } from '../../dataset/split.ts';
import { NOVELTY_THRESHOLD, type NoveltyDetector, scoreNovelty } from '../../learn/novelty.ts';
import { findIndices, range, takeElements } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import { BYTE_ZERO, type Features, getRowCount, type Row, takeFeatureRows, type Vectors } from '../../math/vectors.ts';
import { fitRecordTokeniser } from '../../text/fit-tokeniser.ts';
import { countOccurrences } from '../../text/words.ts';
import type { PipelineContext } from '../context.ts';
import { getExtractorHash } from '../features/image-pass.ts';
import type { TrainingInput } from '../jobs/job.ts';
import type { RecipeFor } from '../recipe.ts';
import { createCellReader, listFillColumns } from './columns.ts';
import { findDistinct } from './gram.ts';
import { applyKernelMaps, fitKernelMaps } from './kernel-maps.ts';
import { createMemo } from './memo.ts';
import type { FillModel } from './model.ts';
import { fitFillNoveltyDetector } from './novelty-detector.ts';
import type { ImageInputs } from './sources.ts';
import type { TrainingSheet } from './train-column.ts';
import { findTextModelEmbeddings } from './value-descriptions.ts';

/** A larger group shares a placeholder image, and is not one product. */
const MAX_GROUP_SIZE = 50;
/** The detector flags about 1% of typical images. */
const MAX_CHANCE_NOVEL_FRACTION = 0.04;
/** With this many given rows, a checked row refits the novelty detector only if the detector flags it. */
const MIN_STABLE_REFERENCE_COUNT = 200;

/** Each column has its own lexicons, so a text feature of the recipe is not used. */
export function selectImageFeatures(features: Features): Features {
  const imageFeatures = features.filter(({ kind }) => kind !== 'sparse');
  if (imageFeatures.length > 0) return imageFeatures;
  throw new Error('Filling in needs an image feature, and the recipe has only text. Add one in the settings.');
}

/** `rowIndices` has each record's row in `features`, or -1. */
export function expandToRecords(
  features: Features,
  rowIndices: readonly number[],
  isNovel: Uint8Array,
  embeddings?: Vectors,
): ImageInputs {
  function expandVectors(vectors: Vectors): Vectors {
    const { kind, width } = vectors;
    const zeros: Row =
      kind === 'bytes' ? { bytes: new Uint8Array(width).fill(BYTE_ZERO), scale: 0 } : new Float32Array(width);
    return { ...vectors, rows: rowIndices.map((rowIndex) => vectors.rows[rowIndex] ?? zeros) } as Vectors;
  }
  return {
    features: features.map(expandVectors),
    embeddings: embeddings && expandVectors(embeddings),
    isNovel,
    hasImage: (recordIndex) => rowIndices[recordIndex] >= 0,
  };
}

export function invertIndices(recordIndices: readonly number[], recordCount: number): number[] {
  const rowIndices = range(recordCount).fill(-1);
  recordIndices.forEach((recordIndex, rowIndex) => (rowIndices[recordIndex] = rowIndex));
  return rowIndices;
}

/** Where more images are novel than chance explains, a borderline one is probably novel too, and is flagged. */
export function flagNovelRows(detector: NoveltyDetector | undefined, features: Features): Uint8Array {
  if (!detector) return new Uint8Array(getRowCount(features));
  const novelties = scoreNovelty(detector, features);
  const novelCount = novelties.filter((novelty) => novelty > NOVELTY_THRESHOLD).length;
  const threshold = novelCount > MAX_CHANCE_NOVEL_FRACTION * novelties.length ? 0 : NOVELTY_THRESHOLD;
  return Uint8Array.from(novelties, (novelty) => Number(novelty > threshold));
}

/** Records of one product or image, or with the same text and no image. */
function groupAllRecords(
  records: readonly DataRecord[],
  rowIndices: readonly number[],
  imageGroups: Int32Array,
): Int32Array {
  const groups = groupByKeys(
    records.map(({ key, text }, recordIndex) => [
      rowIndices[recordIndex] >= 0 ? imageGroups[rowIndices[recordIndex]] : text ? `text ${text}` : -1 - recordIndex,
      ...(key ? [`key ${key}`] : []),
    ]),
  );
  const sizes = countOccurrences(groups);
  return groups.map((group, recordIndex) => ((sizes.get(group) ?? 0) > MAX_GROUP_SIZE ? -1 - recordIndex : group));
}

/** The rows that have a given value in one of the recipe's columns, and the others that have a checked one. */
function findExampleRows(
  { dataset }: PipelineContext,
  recipe: RecipeFor<'fill'>,
  records: readonly DataRecord[],
  annotations: Annotations,
) {
  const names = listFillColumns(dataset, recipe, annotations).map(({ name }) => name);
  const cellReaders = names.map((name) => createCellReader(dataset, name));
  const isGiven = (record: DataRecord) => cellReaders.some((readCell) => readCell(record));
  const isChecked = ({ id }: DataRecord) =>
    names.some((name) => getColumnAnnotations(annotations, name).labels.get(id));
  return {
    givenRows: findIndices(records, isGiven),
    checkedRows: findIndices(records, (record) => isChecked(record) && !isGiven(record)),
  };
}

export async function prepareTrainingSheet(
  context: PipelineContext,
  recipe: RecipeFor<'fill'>,
  input: TrainingInput,
  annotations: Annotations,
): Promise<{ sheet: TrainingSheet; sharedModel: Omit<FillModel, 'columns'> }> {
  const { cache, dataset } = context;
  const { seed, precision, maxSide } = recipe;
  const features = selectImageFeatures(input.features);
  const imageKeys = input.images.map((images) => images.map(({ contentHash }) => contentHash).join());
  const featuresKey = cache.computeKey(
    seed,
    input.extractors.map((extractor) => getExtractorHash(context, extractor, maxSide)),
    imageKeys.join(' '),
  );

  function mapFeatures() {
    const kernelMaps = fitKernelMaps(features, createRandom(seed));
    // Records with the same images get the same row objects, whose products are then computed once.
    const { firstIndices, positions } = findDistinct(imageKeys);
    const distinctFeatures = applyKernelMaps(kernelMaps, takeFeatureRows(features, firstIndices));
    return { kernelMaps, mappedFeatures: takeFeatureRows(distinctFeatures, positions) };
  }
  const { kernelMaps, mappedFeatures } = await cache.getOrCompute(
    cache.computeKey('kernel-maps', featuresKey),
    mapFeatures,
    false,
  );

  const colourIndex = features.indexOf(
    input.features[input.extractors.findIndex(({ settings }) => settings.kind === 'colour')],
  );
  function detectNovelty(exampleRows: readonly number[]) {
    const groups = Int32Array.from(takeElements(input.groups, exampleRows));
    function computeFlags() {
      const detector = fitFillNoveltyDetector(takeFeatureRows(features, exampleRows), colourIndex, groups, seed);
      const exampleRowSet = new Set(exampleRows);
      const otherRows = range(input.records.length).filter((rowIndex) => !exampleRowSet.has(rowIndex));
      const { firstIndices, positions } = findDistinct(takeElements(imageKeys, otherRows));
      const flags = flagNovelRows(detector, takeFeatureRows(features, takeElements(otherRows, firstIndices)));
      return { detector, novelRows: new Set(otherRows.filter((_, index) => flags[positions[index]])) };
    }
    return cache.getOrCompute(cache.computeKey('novelty', featuresKey, exampleRows, groups), computeFlags, false);
  }
  const { givenRows, checkedRows } = findExampleRows(context, recipe, input.records, annotations);
  const stable = givenRows.length >= MIN_STABLE_REFERENCE_COUNT ? await detectNovelty(givenRows) : undefined;
  const addedRows = checkedRows.filter((rowIndex) => stable?.novelRows.has(rowIndex) ?? true);
  const { detector, novelRows } = await detectNovelty([...givenRows, ...addedRows]);

  const rowIndices = invertIndices(input.recordIndices, dataset.records.length);
  const sheetKey = cache.computeKey(
    featuresKey,
    dataset.revision,
    dataset.records.map(({ id }) => id),
    input.recordIndices,
  );
  const { groups, memo } = await cache.getOrCompute(
    sheetKey,
    () => ({
      groups: groupAllRecords(dataset.records, rowIndices, input.groups),
      memo: createMemo(dataset.records.length),
    }),
    false,
  );
  return {
    sharedModel: { kernelMaps, ...(detector && { novelty: detector }) },
    sheet: {
      ...{ ...dataset, annotations, precision, seed, groups, memo },
      tokeniser: await fitRecordTokeniser(dataset.records),
      images: expandToRecords(
        mappedFeatures,
        rowIndices,
        Uint8Array.from(rowIndices, (rowIndex) => Number(novelRows.has(rowIndex))),
        findTextModelEmbeddings(input.extractors, input.features),
      ),
    },
  };
}
