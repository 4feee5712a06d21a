import { chooseBag, type Bag } from './bag.ts';
import { createRandomSampler, type RandomSampler } from './random-sampler.ts';
import { describeBag } from './description.ts';
import { BAG_KINDS } from './silhouettes.ts';

export interface SampleSettings {
  readonly count: number;
  readonly seed: number;
}

/** One product of the sample, without its image. */
interface Listing {
  readonly imagePath: string;
  readonly textPath: string;
  readonly text: string;
  readonly bag: Bag;
  /** Continues the listing's random stream, for rendering. */
  readonly sampler: RandomSampler;
}

/** The course's split trains on file numbers up to this one. */
const MAX_TRAINING_FILE_NUMBER = 500;

/** Each listing has its own random stream, so any worker can generate any of them. */
export function createListing(index: number, { count, seed }: SampleSettings): Listing {
  const sampler = createRandomSampler(seed, index);
  const bag = chooseBag(sampler, BAG_KINDS[index % BAG_KINDS.length]);
  const firstNumber = Math.max(1, MAX_TRAINING_FILE_NUMBER + 1 - Math.floor(count / BAG_KINDS.length / 2));
  const name = `bags_${bag.kind}_${firstNumber + Math.floor(index / BAG_KINDS.length)}`;
  return { imagePath: `img_${name}.jpg`, textPath: `descr_${name}.txt`, text: describeBag(sampler, bag), bag, sampler };
}
