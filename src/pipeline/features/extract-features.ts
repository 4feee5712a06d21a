// From records to their feature vectors.
import { uniq } from 'es-toolkit';
import { groupNearDuplicates } from '../../dataset/duplicates.ts';
import { findGroups } from '../../dataset/groups.ts';
import type { DataRecord, SkippedFile } from '../../dataset/record.ts';
import { findIndices, takeElements } from '../../math/arrays.ts';
import type { ByteRow, Features, Row, Vectors } from '../../math/vectors.ts';
import type { PipelineContext } from '../context.ts';
import { type ExtractorInput, poolRows, transformInBatches } from '../extractors/extractor.ts';
import { type ExtractorRegistry, getExtractor } from '../extractors/registry.ts';
import { isPretrainedFeature } from '../presets/pretrained.ts';
import type { FittedExtractor, Model } from '../run.ts';
import { embedImages } from './embedding-pass.ts';
import { FINGERPRINT, getExtractorHash, type ImagePass, openImagePass } from './image-pass.ts';

interface ReadableImage {
  readonly path: string;
  readonly contentHash: string;
  readonly fingerprint: Uint8Array;
}

/** The records that have a readable image. `records` and `images` are indexed like `recordIndices`. */
export interface ReadableRecords {
  readonly recordIndices: readonly number[];
  readonly records: readonly DataRecord[];
  readonly images: readonly (readonly ReadableImage[])[];
  readonly skipped: readonly SkippedFile[];
}

export function listImagePaths(records: readonly DataRecord[]): string[] {
  return uniq(records.flatMap(({ images }) => images));
}

/** The rows of a pass, once it has extracted them. */
type ExtractedRows = Pick<ImagePass, 'getContentHash' | 'getError' | 'createRowGetter'>;

/** A pass for the fingerprints, and for those of `extractors` that take images and are not pretrained models. */
export function openFeaturePass(
  context: PipelineContext,
  extractors: readonly FittedExtractor[],
  maxSide: number,
): Promise<ImagePass> {
  const isInPass = ({ settings }: FittedExtractor) =>
    getExtractor(context.registry, settings).input === 'image' && !isPretrainedFeature(settings);
  return openImagePass(context, [FINGERPRINT, ...extractors.filter(isInPass)], maxSide);
}

/** Returns the rows of `pass`, and the embeddings of `paths` by the pretrained models among `extractors`. */
export async function addEmbeddings(
  context: PipelineContext,
  pass: ImagePass,
  extractors: readonly FittedExtractor[],
  paths: readonly string[],
): Promise<ExtractedRows> {
  const readablePaths = paths.filter((path) => pass.getError(path) === undefined);
  const passes = new Map<string, ImagePass>();
  for (const { settings } of extractors)
    if (isPretrainedFeature(settings))
      passes.set(JSON.stringify(settings), await embedImages(context, settings, readablePaths));
  if (passes.size === 0) return pass;
  const allPasses = [pass, ...passes.values()];
  return {
    getContentHash: pass.getContentHash,
    getError: (path) => allPasses.map(({ getError }) => getError(path)).find((error) => error !== undefined),
    createRowGetter: (extractor) => (passes.get(JSON.stringify(extractor.settings)) ?? pass).createRowGetter(extractor),
  };
}

/** `pass` must have extracted the images of `records`. */
export function findReadableRecords(pass: ExtractedRows, records: readonly DataRecord[]): ReadableRecords {
  const getFingerprint = pass.createRowGetter(FINGERPRINT);
  const images = records.map(({ images: paths }) =>
    paths
      .filter((path) => pass.getError(path) === undefined)
      .map((path) => ({
        path,
        contentHash: pass.getContentHash(path),
        fingerprint: (getFingerprint(path) as ByteRow).bytes,
      })),
  );
  const recordIndices = findIndices(images, ({ length }) => length > 0);
  const skipped = listImagePaths(records).flatMap((path) => {
    const reason = pass.getError(path);
    return reason === undefined ? [] : { path, reason };
  });
  return {
    recordIndices,
    records: takeElements(records, recordIndices),
    images: takeElements(images, recordIndices),
    skipped,
  };
}

export class UnreadableImagesError extends Error {
  readonly skipped: readonly SkippedFile[];

  constructor(skipped: readonly SkippedFile[]) {
    const example = skipped.length > 0 ? ` For example, ${skipped[0].path}: ${skipped[0].reason}` : '';
    super(`None of the images could be read. Choose a folder of JPEG, PNG or other common images.${example}`);
    this.skipped = skipped;
  }
}

export function validateReadableRecords({ records, skipped }: ReadableRecords): void {
  if (records.length === 0) throw new UnreadableImagesError(skipped);
}

/** Each record's group for splits and folds, and the groups of two or more that are joined by their images alone. */
export async function groupRecords({ cache }: PipelineContext, { records, images }: ReadableRecords, maxSide: number) {
  const allImages = images.flat();
  const key = cache.computeKey('near-duplicates', maxSide, allImages.map(({ contentHash }) => contentHash).join());
  const imageGroups = await cache.getOrCompute(key, () =>
    groupNearDuplicates(allImages.map(({ fingerprint }) => fingerprint)),
  );
  let offset = 0;
  const imageKeys = images.map(({ length }) => [...imageGroups.subarray(offset, (offset += length))]);
  return findGroups(records, imageKeys);
}

function assembleVectors(
  registry: ExtractorRegistry,
  { settings, state }: FittedExtractor,
  rowsByRecord: readonly (readonly Row[])[],
): Vectors {
  return getExtractor(registry, settings).assemble?.(rowsByRecord, settings, state) ?? poolRows(rowsByRecord);
}

/** Transforms `inputs` on this thread, without the cache. */
export async function transformInputs(
  { registry, encoders, signal }: Pick<PipelineContext, 'registry' | 'encoders' | 'signal'>,
  extractors: readonly FittedExtractor[],
  inputs: readonly ExtractorInput[],
): Promise<Features> {
  const features: Vectors[] = [];
  for (const extractor of extractors) {
    const { settings, state } = extractor;
    const transformer = await getExtractor(registry, settings).load(settings, state, signal, encoders);
    const rows = await transformInBatches(transformer, inputs, signal).finally(() => transformer.dispose?.());
    const rowsByRecord = rows.map((row) => [row]);
    features.push(assembleVectors(registry, extractor, rowsByRecord));
  }
  return features;
}

/** One vector per record and extractor: pooled from the rows in `pass`, or transformed from the record's text or embeddings. */
export function assembleFeatures(
  context: PipelineContext,
  pass: ExtractedRows,
  extractors: readonly FittedExtractor[],
  { records, images }: ReadableRecords,
): Promise<Features> {
  const { cache, registry } = context;
  return Promise.all(
    extractors.map(async (extractor) => {
      if (getExtractor(registry, extractor.settings).input === 'image') {
        const getImageRow = pass.createRowGetter(extractor);
        const rowsByRecord = images.map((recordImages) => recordImages.map(({ path }) => getImageRow(path)));
        return assembleVectors(registry, extractor, rowsByRecord);
      }
      if (getExtractor(registry, extractor.settings).input === 'embeddings') {
        const inputs = records.map((record) => ({ images: record.images, embeddings: context.dataset.embeddings }));
        return (await transformInputs(context, [extractor], inputs))[0];
      }
      const key = cache.computeKey(getExtractorHash(context, extractor), records.map(({ text }) => text).join('\0'));
      return (await cache.getOrCompute(key, () => transformInputs(context, [extractor], records), false))[0];
    }),
  );
}

/** `records` as a trained model sees them. Only the rows that are not cached are extracted. */
export async function extractFeatures(
  context: PipelineContext,
  { recipe, extractors }: Pick<Model, 'recipe' | 'extractors'>,
  records: readonly DataRecord[],
): Promise<ReadableRecords & { features: Features }> {
  const [featurePass, paths] = [await openFeaturePass(context, extractors, recipe.maxSide), listImagePaths(records)];
  await featurePass.extract(paths, 'Describing images');
  const pass = await addEmbeddings(context, featurePass, extractors, paths);
  const readable = findReadableRecords(pass, records);
  validateReadableRecords(readable);
  return { ...readable, features: await assembleFeatures(context, pass, extractors, readable) };
}
