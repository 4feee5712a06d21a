import { z } from 'zod';
import { createPretrainedExtractor } from './pretrained.ts';

export const siglipBase = createPretrainedExtractor(
  z.object({ kind: z.literal('siglip-base') }).meta({
    title: 'SigLIP',
    description: 'A pretrained model that relates images to English text, and learns from few examples.',
  }),
);
