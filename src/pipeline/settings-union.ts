// Extractors, encodings and learners are each a list of entries, discriminated by the `kind` in their settings.
import { z } from 'zod';

interface Entry {
  readonly settings: z.ZodObject<{ kind: z.ZodLiteral<string> }>;
}

export function createSettingsUnion<E extends Entry>(entries: readonly E[]) {
  return z.discriminatedUnion('kind', entries.map(({ settings }) => settings) as [E['settings'], ...E['settings'][]]);
}

export function findByKind<E extends { readonly settings: z.ZodObject }>(entries: readonly E[], kind: string): E {
  const entry = entries.find(({ settings }) => (settings.shape.kind as z.ZodLiteral).value === kind);
  if (!entry) throw new Error(`This version of Sightwords has no feature, encoding or learner of kind "${kind}".`);
  return entry;
}
