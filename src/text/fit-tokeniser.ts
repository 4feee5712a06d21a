// Chooses and loads the tokeniser for a dataset, in a worker.
import { loadRecordTokeniser, type Records } from './dataset-tokeniser.ts';
import { type Tokeniser, TOKENISER_VERSION, type TokeniserSettings } from './tokeniser.ts';

export async function detectTokeniserSettings(sample: readonly string[]): Promise<TokeniserSettings> {
  const { detectLanguages } = await import('./detect-languages.ts');
  return { version: TOKENISER_VERSION, ...(await detectLanguages(sample)) };
}

export function fitRecordTokeniser(records: Records): Promise<Tokeniser> {
  return loadRecordTokeniser(records, detectTokeniserSettings);
}
