import { z } from 'zod';
import { isSupportedLanguage } from '../../text/languages.ts';
import { TOKENISER_VERSION } from '../../text/tokeniser.ts';

const languages = z.array(z.string().refine(isSupportedLanguage));

export const tokeniserSchema = z.object({
  version: z.literal(TOKENISER_VERSION),
  languages,
  minorLanguages: languages,
});
