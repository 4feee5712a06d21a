import { z } from 'zod';
import { PRETRAINED_MODELS } from '../../pretrained/catalogue.ts';
import { createPretrainedExtractor } from './pretrained.ts';

const { patchSize, inputSize } = PRETRAINED_MODELS['dinov2-small'];

export const dinov2Small = createPretrainedExtractor(
  z
    .object({
      kind: z.literal('dinov2-small'),
      inputSize: z.int().min(56).max(448).multipleOf(patchSize).default(inputSize).meta({
        title: 'Input size',
        description: 'Images are resized to a square of this many pixels, a multiple of 14. Smaller is faster.',
      }),
    })
    .meta({ title: 'DINOv2', description: 'A pretrained model that learns from few examples. It hardly sees colour.' }),
);
