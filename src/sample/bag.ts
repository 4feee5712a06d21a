// The parameters of a bag, from which its image, description and ground truth are derived.
import type { RandomSampler } from './random-sampler.ts';
import type { Finish } from './lighting.ts';
import { chooseColour, type Colour, type METALS } from './palette.ts';
import type { Texture } from './relief.ts';
import { chooseSilhouette, type BagKind, type Silhouette } from './silhouettes.ts';

export interface Bag extends Silhouette {
  readonly kind: BagKind;
  readonly colour: Colour;
  /** Of the straps: most often the bag's own. */
  readonly trim: Colour;
  readonly lining: Colour;
  readonly metal: keyof typeof METALS;
  readonly texture: Texture;
  readonly finish: Finish;
  readonly ornament: 'bow' | 'tassel' | 'studded' | 'pocket' | 'plain';
}

function chooseFinish(sampler: RandomSampler, { name }: Colour, texture: Texture): Finish {
  if (name === 'silver' || name === 'gold' || (name !== 'black' && sampler.bernoulli(0.07))) return 'metallic';
  if (texture === 'smooth') return sampler.weightedChoice({ leather: 5, patent: 3, suede: 2 });
  return texture === 'beaded' || texture === 'croc' ? 'patent' : 'leather';
}

export function chooseBag(sampler: RandomSampler, kind: BagKind): Bag {
  const silhouette = chooseSilhouette(sampler, kind);
  const colour = chooseColour(sampler);
  const hasFlap = silhouette.closure === 'flap';
  const texture = sampler.weightedChoice<Texture>({
    smooth: 28,
    pebbled: 18,
    quilted: kind === 'shoulder' ? 22 : 9,
    woven: kind === 'totes' ? 17 : 9,
    pleated: hasFlap ? 7 : 20,
    beaded: kind === 'clutch' ? 20 : 4,
    croc: 8,
  });
  return {
    ...silhouette,
    kind,
    colour,
    trim: sampler.bernoulli(0.22) ? chooseColour(sampler, sampler.choice(['black', 'brown'])) : colour,
    lining: chooseColour(sampler, sampler.choice(['red', 'red', 'black', 'brown', 'white', 'pink', 'blue'])),
    metal: colour.name === 'silver' || (colour.name !== 'gold' && sampler.bernoulli(0.4)) ? 'silver' : 'gold',
    texture,
    finish: chooseFinish(sampler, colour, texture),
    ornament: sampler.weightedChoice({
      plain: 9,
      bow: 2.5,
      tassel: 2.5,
      studded: 2,
      pocket: hasFlap || kind === 'clutch' ? 0 : 4,
    }),
  };
}

const COURSE_COLOURS = ['black', 'brown', 'red', 'silver', 'gold'];

/** Its main colour as the colour recipe counts them, then every other word that describes its appearance. */
export function getGroundTruth({ colour, texture, finish, ornament, carry, closure, kind }: Bag): string[] {
  const mainColour = COURSE_COLOURS.includes(colour.name) ? colour.name : 'other';
  const materials = finish === 'metallic' || finish === 'patent' ? ['leather'] : [];
  const noun = kind === 'totes' ? 'tote' : kind;
  return [
    ...new Set([
      mainColour,
      colour.name,
      colour.shade,
      texture,
      finish,
      ...materials,
      ornament,
      carry,
      closure,
      kind,
      noun,
    ]),
  ];
}
