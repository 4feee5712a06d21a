// The inputs on which the pretrained encoders are compared with the Transformers library.
import { readFileSync } from 'node:fs';
import type { PretrainedModelId } from '../pretrained/catalogue.ts';
import type { RgbaImage } from '../vision/image.ts';
import { drawBlobs, drawStripes, drawUniformImage, paintImage } from './images.ts';
import { computeCosine } from './reference-metrics.ts';

export const MIN_QUANTISED_COSINE = 0.99;
export const MIN_FLOAT_COSINE = 0.9999;
/** The fixture covers this many images, and embeds this many texts. It has the tokens of all texts. */
export const RECORDED_COUNT = 3;
export const FIXTURE_URL = new URL('fixtures/pretrained.json', import.meta.url);

export interface RecordedOutputs {
  readonly images: Record<PretrainedModelId, number[][]>;
  readonly tokens: number[][];
  readonly texts: number[][];
}

/** The library's outputs, from `npm run agreement -- record-pretrained`. */
export function readRecordedOutputs(): Record<'tiny' | 'real', RecordedOutputs> {
  return JSON.parse(readFileSync(FIXTURE_URL, 'utf8')) as Record<'tiny' | 'real', RecordedOutputs>;
}

/** Larger and smaller than the models' input. Plain backgrounds are the hardest case for quantisation. */
export function drawReferenceImages(): RgbaImage[] {
  const drawBag = (x: number, y: number) => {
    if (Math.abs(x - 200) < 60 + y / 5 && y > 130 && y < 260) return [150 + y / 4, 30, 40 + (x % 16)];
    return y <= 130 && Math.abs(Math.hypot(x - 200, y - 130) - 60) < 5 ? 30 : 255;
  };
  return [
    paintImage(400, 300, drawBag),
    drawBlobs(1, 150, 310),
    drawStripes(1, 1),
    drawBlobs(2, 640, 480),
    drawStripes(2, 2, 224),
    paintImage(500, 500, (x, y) => [255 * (((x >> 5) + (y >> 5)) % 2), x / 2, y / 2]),
    drawUniformImage(255, 280),
    drawUniformImage(0, 1),
  ];
}

export const REFERENCE_TEXTS = [
  'a photo of a red bag',
  'Striped TOTE on a wooden table!',
  'black and white stripes '.repeat(30),
  '',
  "  men's  t-shirt,\tsize 10.5 (50% off)\n",
  'Crème brûlée, ＡＢＣ and ﬁne Straße',
  'сумка 手提包 👜',
  'a </s> b <unk> c/d',
];

export function computeMinCosine(actual: readonly ArrayLike<number>[], expected: readonly ArrayLike<number>[]): number {
  return Math.min(...expected.map((vector, index) => computeCosine(actual[index], vector)));
}
