import type { RandomSampler } from './random-sampler.ts';

export type Rgb = readonly [number, number, number];

export interface Colour {
  /** The plain word, such as "brown". */
  readonly name: ColourName;
  /** What a shop would call it, such as "cognac". */
  readonly shade: string;
  readonly rgb: Rgb;
}

const SHADES = {
  black: { jet: [30, 29, 32], onyx: [38, 38, 42], ebony: [42, 37, 36] },
  brown: {
    cognac: [158, 88, 44],
    chocolate: [86, 54, 40],
    chestnut: [124, 68, 42],
    espresso: [66, 45, 37],
    tan: [184, 128, 78],
    mahogany: [108, 48, 38],
    taupe: [134, 112, 96],
  },
  red: {
    scarlet: [204, 36, 40],
    cherry: [170, 24, 42],
    ruby: [146, 26, 44],
    poppy: [216, 56, 44],
    burgundy: [104, 28, 38],
    brick: [164, 56, 42],
  },
  silver: { platinum: [206, 206, 208], pewter: [160, 160, 164], chrome: [190, 196, 204], gunmetal: [118, 120, 126] },
  gold: { champagne: [226, 198, 138], gilt: [228, 182, 84], brass: [204, 164, 84] },
  blue: {
    navy: [36, 50, 92],
    midnight: [30, 34, 54],
    cobalt: [40, 82, 172],
    sky: [138, 176, 208],
    teal: [28, 112, 126],
  },
  green: { olive: [106, 112, 62], emerald: [24, 108, 78], sage: [150, 170, 140] },
  pink: { blush: [230, 176, 170], fuchsia: [204, 56, 122], coral: [238, 120, 104] },
  purple: { plum: [98, 46, 92], lilac: [172, 148, 196] },
  white: { ivory: [236, 228, 212], cream: [232, 216, 186] },
  grey: { slate: [100, 106, 116], dove: [172, 168, 164], charcoal: [66, 68, 72] },
  yellow: { mustard: [218, 166, 48], lemon: [240, 208, 84] },
  orange: { tangerine: [232, 122, 42], rust: [190, 88, 42] },
} satisfies Record<string, Record<string, Rgb>>;

export type ColourName = keyof typeof SHADES;

const COLOUR_WEIGHTS: Record<ColourName, number> = {
  black: 18,
  brown: 17,
  red: 12,
  silver: 9,
  gold: 9,
  blue: 9,
  green: 6,
  pink: 5,
  purple: 3,
  white: 4,
  grey: 3,
  yellow: 3,
  orange: 2,
};

export const METALS = { gold: [222, 180, 92], silver: [200, 204, 210] } satisfies Record<string, Rgb>;

/** Exposure and white balance vary, so neighbouring shades overlap: midnight with jet, mahogany with burgundy. */
export function chooseColour(sampler: RandomSampler, name = sampler.weightedChoice(COLOUR_WEIGHTS)): Colour {
  const [shade, [red, green, blue]] = sampler.choice(Object.entries<Rgb>(SHADES[name]));
  const exposure = sampler.uniform(0.86, 1.08);
  const warmth = sampler.uniform(-0.04, 0.04);
  return { name, shade, rgb: [red * (exposure + warmth), green * exposure, blue * (exposure - warmth)] };
}

/** A CSS colour: darker for a `light` under 0, paler above, black at -1 and white at 1. */
export function formatTint(rgb: Rgb, light = 0): string {
  return `rgb(${rgb.map((level) => Math.round(level + light * (light < 0 ? level : 255 - level))).join()})`;
}
