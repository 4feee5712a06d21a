// Product descriptions with label noise: they often omit the colour, and name those of parts and other variants.
import type { Bag } from './bag.ts';
import type { RandomSampler } from './random-sampler.ts';
import { chooseColour } from './palette.ts';
import { SIMILAR_KINDS, type BagKind } from './silhouettes.ts';

const NOUNS = { clutch: 'clutch', hobo: 'hobo', shoulder: 'shoulder bag', totes: 'tote' };
const MATERIALS = { leather: 'leather', patent: 'patent leather', suede: 'suede', metallic: 'metallic leather' };
const ADJECTIVES = ['classic', 'sleek', 'polished', 'timeless', 'modern', 'versatile', 'refined', 'playful', 'chic'];

const SALES_SENTENCES: Record<BagKind, readonly string[]> = {
  clutch: [
    'Made for evenings out',
    'Just enough room for a phone, keys and lipstick',
    'Slim enough to tuck under an arm',
    'Takes you from the ceremony to the last dance',
  ],
  hobo: [
    'A relaxed shape that softens with wear',
    'Slouchy, roomy and easy to live with',
    'Sits close under the arm',
    'An easy companion for weekends',
  ],
  shoulder: [
    'Goes from desk to dinner',
    'A neat shape that keeps the essentials in order',
    'Light on the shoulder all day',
    'Compact, with more room than you would think',
  ],
  totes: [
    'Holds a laptop, lunch and a spare pair of shoes',
    'Roomy enough for work or the market',
    'Stands up by itself when you set it down',
    'Packs for a day of travel',
  ],
};
const FILLER_SENTENCES = [
  'Imported',
  'Dust bag included',
  'Wipe clean with a soft cloth',
  'Inside zip &amp; slip pockets',
  'New this season',
  'You&#39;ll reach for it every day',
  'A lovely gift',
  'Pairs well with a little black dress',
];
const DETAILS = {
  flap: ['Flap with a polished lock', 'Fold-over flap, magnetic closure'],
  zip: ['Top zip closure', 'A zip keeps everything in'],
  frame: ['Framed top with a kiss clasp'],
  open: ['Open top with a hidden snap'],
  strap: ['Adjustable shoulder strap', 'Comfortable single strap'],
  chain: ['Chain strap', 'Hangs from a slender chain'],
  handles: ['Double handles', 'Two rolled handles'],
  wristlet: ['Detachable wrist loop'],
  hand: ['Carry it in the hand'],
  bow: ['Finished with a bow', 'A soft bow dresses the front'],
  tassel: ['Swinging tassel charm', 'Trimmed with a tassel'],
  studded: ['Studded front', 'Studded for a little edge'],
  pocket: ['Front pocket for tickets &amp; keys'],
  plain: ['Clean lines'],
};

const capitalise = (text: string) => text[0].toUpperCase() + text.slice(1);

function createHeadline(sampler: RandomSampler, { kind, colour, texture, finish }: Bag): string {
  const includeWithProbability = (probability: number, word: string) => (sampler.bernoulli(probability) ? [word] : []);
  const naming = sampler.weightedChoice({ correct: 66, incorrect: 7, generic: 27 });
  const nouns = {
    correct: NOUNS[kind],
    incorrect: NOUNS[sampler.choice(SIMILAR_KINDS[kind])],
    generic: sampler.choice(['bag', 'handbag', 'style']),
  };
  const colourWords = includeWithProbability(0.55, sampler.bernoulli(0.8) ? colour.name : colour.shade);
  const material = [
    ...includeWithProbability(texture === 'smooth' ? 0.2 : 0.75, texture),
    ...includeWithProbability(0.7, MATERIALS[finish]),
  ];
  const words =
    colourWords.length > 0 && material.includes(MATERIALS[finish]) && sampler.bernoulli(0.4)
      ? [nouns[naming], 'in', ...colourWords, ...material]
      : [...colourWords, ...material, nouns[naming]];
  return [...includeWithProbability(0.6, sampler.choice(ADJECTIVES)), ...words].join(' ');
}

export function describeBag(sampler: RandomSampler, bag: Bag): string {
  const variant = chooseColour(sampler).name;
  const formatInches = (pixels: number) => `${Math.round(pixels / 11 + sampler.uniform(-2, 2))}&quot;`;
  const candidates: [probability: number, sentence: string][] = [
    [0.7, sampler.choice(SALES_SENTENCES[sampler.bernoulli(0.6) ? bag.kind : sampler.choice(SIMILAR_KINDS[bag.kind])])],
    [bag.ornament === 'plain' ? 0.1 : 0.7, sampler.choice(DETAILS[bag.ornament])],
    [bag.carry === 'chain' ? 0.75 : 0.35, sampler.choice(DETAILS[bag.carry])],
    [0.4, sampler.choice(DETAILS[bag.closure])],
    [0.14, `${bag.metal}${sampler.choice(['-tone', '-tone', ''])} hardware`],
    [0.1, `${bag.lining.name} lining`],
    [bag.trim.name === bag.colour.name ? 0 : 0.25, `${bag.trim.name} trim`],
    [variant === bag.colour.name ? 0 : 0.1, `Also available in ${variant}`],
    [0.4, `${formatInches(2 * bag.body.bottom)} W x ${formatInches(bag.body.height)} H`],
    ...FILLER_SENTENCES.map((filler): [number, string] => [filler.includes('black') ? 0.02 : 0.12, filler]),
  ];
  const sentences = candidates
    .filter(([probability]) => sampler.bernoulli(probability))
    .map(([, sentence]) => sentence);
  // Some shops' exports lose the space after a full stop.
  return `${[createHeadline(sampler, bag), ...sentences].map(capitalise).join(sampler.bernoulli(0.08) ? '.' : '. ')}.`;
}
