/** A term, and the other words or phrases that count as a mention of it. */
export interface Synonyms {
  readonly term: string;
  readonly words: readonly string[];
}

const SHADES = {
  black: 'noir, nero, ebony, onyx',
  white: 'ivory, off white, bianco',
  grey: 'gray, charcoal, slate, graphite, anthracite',
  brown: 'chocolate, espresso, mocha, cognac, chestnut, mahogany, walnut, tobacco, tan, camel, caramel',
  beige: 'cream, ecru, nude, taupe, khaki',
  red: 'crimson, scarlet, ruby, burgundy, maroon, oxblood, bordeaux, rosso',
  pink: 'fuchsia, fuschia, magenta, blush',
  orange: 'tangerine, coral, rust',
  yellow: 'mustard, lemon',
  green: 'olive, emerald, lime, mint',
  blue: 'navy, cobalt, indigo, turquoise, teal, aqua',
  purple: 'violet, lavender, lilac, plum, eggplant, aubergine',
  gold: 'golden, goldtone, gilded, gilt',
  silver: 'silvery, silvertone, pewter',
  bronze: 'copper',
};

/** The basic colour terms and their shades: a recipe's default synonyms. */
export const COLOUR_SYNONYMS: readonly Synonyms[] = Object.entries(SHADES).map(([term, words]) => ({
  term,
  words: words.split(', '),
}));
