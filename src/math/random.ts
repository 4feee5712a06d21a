import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

export interface Random {
  /** Uniform in [0, 1). */
  float(): number;
  /** A uniform integer in 0 .. count - 1. */
  below(count: number): number;
  /** A copy in random order, or a random `count` of the values. */
  shuffle<T>(values: ArrayLike<T>, count?: number): T[];
}

/** Each `stream` of a seed is independent, so a task draws the same numbers whichever worker runs it. */
export function createRandom(seed: number, stream = 0): Random {
  const generator = xoroshiro128plus(Math.imul(seed, 0x9e3779b1) ^ Math.imul(stream + 1, 0x85ebca6b));
  // The first outputs of consecutive seeds are correlated.
  for (let step = 0; step < 8; step++) generator.next();
  const below = (count: number) => uniformInt(generator, 0, count - 1);
  return {
    float: () => uniformFloat64(generator),
    below,
    shuffle(values, count = values.length) {
      const shuffled = Array.from(values);
      const resultLength = Math.min(count, shuffled.length);
      for (let index = 0; index < resultLength; index++) {
        const swapIndex = index + below(shuffled.length - index);
        const drawn = shuffled[swapIndex];
        shuffled[swapIndex] = shuffled[index];
        shuffled[index] = drawn;
      }
      shuffled.length = resultLength;
      return shuffled;
    },
  };
}
