// Stemmers are imported on demand, so a thread loads a tokeniser before it uses one.
import { BASIC_TOKENISER, type Tokeniser, type TokeniserSettings } from './tokeniser.ts';

const loadedTokenisers = new Map<string, Tokeniser>();
const getCacheKey = ({ languages, minorLanguages }: TokeniserSettings) =>
  `${languages.join()};${minorLanguages.join()}`;

/** Imports the stemmers that `settings` names. From then on, `getTokeniser` has it in this thread. */
export async function loadTokeniser(settings: TokeniserSettings | undefined): Promise<Tokeniser> {
  if (!settings) return BASIC_TOKENISER;
  const cacheKey = getCacheKey(settings);
  if (!loadedTokenisers.has(cacheKey)) {
    const { createStemmingTokeniser } = await import('./stemming-tokeniser.ts');
    loadedTokenisers.set(cacheKey, await createStemmingTokeniser(settings));
  }
  return getTokeniser(settings);
}

export function getTokeniser(settings: TokeniserSettings | undefined): Tokeniser {
  const tokeniser = settings ? loadedTokenisers.get(getCacheKey(settings)) : BASIC_TOKENISER;
  if (tokeniser) return tokeniser;
  throw new Error(`The tokeniser for ${JSON.stringify(settings)} is not loaded: call loadTokeniser first.`);
}
