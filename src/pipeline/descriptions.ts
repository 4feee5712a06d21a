// Phrases as linear classifiers of a text model's image embeddings, for zero-shot labels and for search by meaning.
import type { Descriptions } from '../learn/descriptions.ts';
import { normaliseVector } from '../math/arrays.ts';
import { stackRows } from '../math/matrix.ts';
import { PREPARED_FORMAT_VERSION } from '../pretrained/catalogue.ts';
import type { PipelineContext } from './context.ts';
import { sumRows } from './extractors/extractor.ts';
import { TEXT_MODEL_ID } from './presets/pretrained.ts';

/** A name alone is unlike the captions that the model was trained on. */
const NAME_TEMPLATES = ['{}', 'a photo of a {}.'];
/** True of nearly any image, so a phrase that fits worse than one of them does not describe it. */
const NEUTRAL_PROMPTS = ['a photo of something.', 'an image.'];

/** A match exceeds every neutral prompt's logit by `margin`, and has `minLogit` on the model's own calibration. */
export interface MatchThreshold {
  readonly margin: number;
  readonly minLogit: number;
}

/** Lenient, because an image is expected to be in one of the classes. */
const CLASS_THRESHOLD: MatchThreshold = { margin: 0, minLogit: -13 };

/** An embedding multiplied by the model's logit scale, and the model's logit bias. */
interface TextWeights {
  readonly weights: Float32Array;
  readonly bias: number;
}

/** The prompts for a class or a value. Directory names such as `living_room` and `LivingRoom` become words. */
export function listNamePrompts(name: string): string[] {
  const words = name.replaceAll(/(?<=\p{Ll})(?=\p{Lu})|[_\s]+/gu, ' ').toLowerCase();
  return NAME_TEMPLATES.map((template) => template.replace('{}', () => words));
}

/** Each of `promptLists` gives one output, from the mean of its prompts. The text encoder is loaded only for new prompts. */
export async function describeOutputs(
  { cache, clock, encoders }: PipelineContext,
  promptLists: readonly (readonly string[])[],
  { margin, minLogit } = CLASS_THRESHOLD,
): Promise<Descriptions> {
  const table = await cache.openTable<TextWeights>(cache.computeKey('prompts', TEXT_MODEL_ID, PREPARED_FORMAT_VERSION));
  const newPrompts = [...new Set([...NEUTRAL_PROMPTS, ...promptLists.flat()])].filter((prompt) => !table.get(prompt));
  const advance = newPrompts.length > 0 ? clock.begin('Embedding words', newPrompts.length) : undefined;
  for (const prompt of newPrompts) {
    const encoder = await encoders.getTextEncoder();
    const [embedding] = await encoder.embed([prompt]);
    table.set(prompt, { weights: embedding.map((value) => value * encoder.logitScale), bias: encoder.logitBias });
    advance?.(1);
  }
  const getWeights = (prompt: string) => table.get(prompt)!.weights;
  const { weights, bias } = table.get(NEUTRAL_PROMPTS[0])!;
  const logitScale = Math.hypot(...weights);
  const averagePrompts = (prompts: readonly string[]) =>
    normaliseVector(sumRows(prompts.map(getWeights))).map((value) => value * logitScale);
  return {
    weights: stackRows(promptLists.map(averagePrompts), weights.length),
    background: {
      weights: stackRows(NEUTRAL_PROMPTS.map(getWeights)),
      margin,
      minLogit: minLogit - bias,
    },
  };
}
