// Keeps the tokeniser of each dataset. It is apart from the detector, which the page's bundle must not contain.
import { loadTokeniser } from './load-tokeniser.ts';
import type { Tokeniser, TokeniserSettings } from './tokeniser.ts';

export type Records = readonly { readonly text?: string }[];

const SAMPLE_SIZE = 300;
const MAX_SAMPLED_LENGTH = 200;
/** Steps of the golden ratio are spread evenly, and never follow a sheet whose languages alternate by row. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** The starts of up to `SAMPLE_SIZE` texts. */
function sampleTexts(records: Records): string[] {
  const nonEmptyTexts = records.flatMap(({ text }) => text || []);
  const { length } = nonEmptyTexts;
  const getText = (_: unknown, step: number) => nonEmptyTexts[Math.floor(((step * GOLDEN_RATIO) % 1) * length)];
  const sample = length > SAMPLE_SIZE ? Array.from({ length: SAMPLE_SIZE }, getText) : nonEmptyTexts;
  return sample.map((text) => text.slice(0, MAX_SAMPLED_LENGTH));
}

const settingsByRecords = new WeakMap<Records, TokeniserSettings>();

/** Calls `detect` once for each array of records. */
export async function loadRecordTokeniser(
  records: Records,
  detect: (sample: readonly string[]) => Promise<TokeniserSettings>,
): Promise<Tokeniser> {
  const settings = settingsByRecords.get(records) ?? (await detect(sampleTexts(records)));
  settingsByRecords.set(records, settings);
  return loadTokeniser(settings);
}
