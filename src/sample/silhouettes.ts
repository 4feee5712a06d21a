import type { RandomSampler } from './random-sampler.ts';
import type { Shape } from './shape.ts';

export const BAG_KINDS = ['clutch', 'hobo', 'shoulder', 'totes'] as const;
export type BagKind = (typeof BAG_KINDS)[number];

export interface Silhouette {
  readonly body: Shape;
  readonly closure: 'flap' | 'zip' | 'frame' | 'open';
  readonly carry: 'strap' | 'chain' | 'handles' | 'wristlet' | 'hand';
  /** How far the strap or handles rise above the body. */
  readonly drop: number;
  /** From 0 for a stiff bag to 1 for one that hangs in folds. */
  readonly slouch: number;
}

function chooseClutch(sampler: RandomSampler): Silhouette {
  const bottom = sampler.uniform(82, 100);
  const closure = sampler.weightedChoice({ flap: 6, frame: 2.5, zip: 2 });
  const isSoft = closure === 'frame';
  return {
    body: {
      top: bottom * (isSoft ? sampler.uniform(0.74, 0.9) : sampler.uniform(0.92, 1)),
      bottom,
      height: sampler.uniform(78, 112),
      belly: isSoft ? sampler.uniform(4, 9) : sampler.uniform(0, 2),
      dip: isSoft ? -sampler.uniform(2, 8) : 0,
      sag: sampler.uniform(0, isSoft ? 8 : 2),
      point: 0,
      corner: isSoft ? sampler.uniform(22, 36) : sampler.uniform(6, 16),
    },
    closure,
    carry: closure === 'zip' ? 'wristlet' : sampler.weightedChoice({ hand: 7, chain: 3 }),
    drop: sampler.uniform(44, 76),
    slouch: isSoft ? sampler.uniform(0.3, 0.8) : sampler.uniform(0, 0.2),
  };
}

function chooseHobo(sampler: RandomSampler): Silhouette {
  const bottom = sampler.uniform(70, 88);
  return {
    body: {
      top: bottom * sampler.uniform(0.7, 0.92),
      bottom,
      height: sampler.uniform(112, 140),
      belly: sampler.uniform(8, 17),
      dip: sampler.uniform(14, 38),
      sag: sampler.uniform(4, 16),
      point: 0,
      corner: sampler.uniform(30, 52),
    },
    closure: sampler.weightedChoice({ zip: 3, open: 1 }),
    carry: sampler.weightedChoice({ strap: 12, chain: 1 }),
    drop: sampler.uniform(52, 76),
    slouch: sampler.uniform(0.5, 1),
  };
}

function chooseShoulderBag(sampler: RandomSampler): Silhouette {
  const bottom = sampler.uniform(68, 88);
  const closure = sampler.weightedChoice({ flap: 7, zip: 3 });
  return {
    body: {
      top: bottom * sampler.uniform(0.8, 0.97),
      bottom,
      height: sampler.uniform(88, 118),
      belly: sampler.uniform(1, 6),
      dip: closure === 'zip' ? sampler.uniform(0, 14) : 0,
      sag: sampler.uniform(0, 6),
      point: 0,
      corner: sampler.uniform(10, 40),
    },
    closure,
    carry: sampler.weightedChoice({ strap: 6, chain: 4, handles: closure === 'zip' ? 5 : 0 }),
    drop: sampler.uniform(70, 100),
    slouch: sampler.uniform(0.05, 0.45),
  };
}

function chooseTote(sampler: RandomSampler): Silhouette {
  const top = sampler.uniform(72, 96);
  return {
    body: {
      top,
      bottom: Math.min(92, top * sampler.uniform(0.74, 1.1)),
      height: sampler.uniform(116, 146),
      belly: sampler.uniform(-3, 3),
      dip: sampler.uniform(0, 5),
      sag: sampler.uniform(0, 4),
      point: 0,
      corner: sampler.uniform(7, 20),
    },
    closure: sampler.weightedChoice({ open: 3, zip: 1 }),
    carry: 'handles',
    drop: sampler.uniform(48, 70),
    slouch: sampler.uniform(0.1, 0.5),
  };
}

const SILHOUETTES = { clutch: chooseClutch, hobo: chooseHobo, shoulder: chooseShoulderBag, totes: chooseTote };

/** The kinds that descriptions confuse each one with. */
export const SIMILAR_KINDS: Record<BagKind, readonly BagKind[]> = {
  clutch: ['shoulder'],
  hobo: ['shoulder', 'shoulder', 'totes'],
  shoulder: ['hobo', 'hobo', 'clutch', 'totes'],
  totes: ['shoulder', 'hobo'],
};

export function chooseSilhouette(sampler: RandomSampler, kind: BagKind): Silhouette {
  return SILHOUETTES[sampler.bernoulli(0.07) ? sampler.choice(SIMILAR_KINDS[kind]) : kind](sampler);
}
