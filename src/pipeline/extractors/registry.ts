import type { z } from 'zod';
import { colour } from '../../vision/appearance/colour.ts';
import { shape } from '../../vision/appearance/shape.ts';
import { texture } from '../../vision/appearance/texture.ts';
import { colourPatches } from '../../vision/colour-patches.ts';
import { denseSift } from '../../vision/dense-sift.ts';
import type { Descriptors } from '../../vision/descriptors.ts';
import { hsv } from '../../vision/hsv.ts';
import type { RgbaImage } from '../../vision/image.ts';
import { keypointSift } from '../../vision/keypoint-sift.ts';
import { findByKind } from '../settings-union.ts';
import { dinov2Small } from './dinov2-small.ts';
import { externalEmbeddings } from './embeddings.ts';
import type { Extractor } from './extractor.ts';
import { createGlobalExtractor, fingerprint } from './global.ts';
import { createLocalExtractor } from './local.ts';
import { siglipBase } from './siglip-base.ts';
import { textWords } from './text.ts';

export type { Codebook } from './local.ts';

/** The settings form, the cache and the saved files follow from this list. */
export const EXTRACTORS = [
  createGlobalExtractor(colour),
  createGlobalExtractor(texture),
  createGlobalExtractor(shape),
  createGlobalExtractor(hsv),
  createLocalExtractor(denseSift),
  createLocalExtractor(keypointSift),
  createLocalExtractor(colourPatches),
  textWords,
  dinov2Small,
  siglipBase,
  externalEmbeddings,
];

export type ExtractorRegistry = readonly Extractor[];
export type FeatureSettings = z.output<(typeof EXTRACTORS)[number]['settings']>;
export type LocalFeatureSettings = Extract<FeatureSettings, { encoding: unknown }>;
export type TextSettings = Extract<FeatureSettings, { kind: 'text' }>;

export function getExtractor(registry: ExtractorRegistry, { kind }: { readonly kind: string }): Extractor {
  return findByKind<Extractor>([...registry, fingerprint], kind);
}

export function describeImage(
  registry: ExtractorRegistry,
  settings: LocalFeatureSettings,
  image: RgbaImage,
): Descriptors {
  return getExtractor(registry, settings).describe?.(image, settings) as Descriptors;
}
