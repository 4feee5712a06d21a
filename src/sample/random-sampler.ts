import { sum } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';

export interface RandomSampler {
  uniform(low: number, high: number): number;
  bernoulli(probability: number): boolean;
  choice<T>(values: readonly T[]): T;
  /** Returns a key with probability proportional to its weight. */
  weightedChoice<Key extends string>(weights: Partial<Record<Key, number>>): Key;
}

export function createRandomSampler(seed: number, stream: number): RandomSampler {
  const random = createRandom(seed, stream);
  return {
    uniform: (low, high) => low + (high - low) * random.float(),
    bernoulli: (probability) => random.float() < probability,
    choice: (values) => values[random.below(values.length)],
    weightedChoice<Key extends string>(weights: Partial<Record<Key, number>>) {
      const entries = Object.entries(weights) as [Key, number][];
      let remainingWeight = random.float() * sum(entries.map(([, weight]) => weight));
      return (entries.find(([, weight]) => (remainingWeight -= weight) < 0) ?? entries[0])[0];
    },
  };
}
