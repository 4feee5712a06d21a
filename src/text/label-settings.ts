import { z } from 'zod';
import { COLOUR_SYNONYMS } from './colours.ts';

export const labelSettings = z
  .object({
    terms: z.array(z.string()).default([]).meta({
      title: 'Terms',
      description: 'The words or phrases to learn. With none, the most visible words of the descriptions are used.',
    }),
    columns: z.array(z.string()).default([]).meta({
      title: 'Columns',
      description: 'Columns of the table to learn. Rows whose cell is empty are not taken as examples against a value.',
    }),
    mining: z.enum(['exact', 'aware']).default('aware').meta({
      title: 'Mining',
      description:
        'Exact trains on the images whose text holds just one of the terms. Aware also reads synonyms and plurals, and sets aside negations, parts and other variants.',
    }),
    synonyms: z
      .array(z.object({ term: z.string(), words: z.array(z.string()) }))
      .default(() => COLOUR_SYNONYMS.map(({ term, words }) => ({ term, words: [...words] })))
      .meta({ title: 'Synonyms', description: 'Other words that count as a term in aware mining.' }),
    minExamples: z.int().min(2).default(5).meta({
      title: 'Least examples',
      description: 'A term that fewer descriptions mention is left out.',
    }),
  })
  .meta({ title: 'Labels', description: 'How the descriptions become training labels.' });

export type LabelSettings = z.output<typeof labelSettings>;
