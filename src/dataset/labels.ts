import { foldCase } from './paths.ts';

const normaliseSpacing = (label: string) => label.normalize('NFC').replace(/\s+/g, ' ').trim();

/** Returns equal keys for labels that differ only in case, white space, Unicode form or a trailing full stop. */
export const normaliseLabel = (label: string): string =>
  foldCase(normaliseSpacing(label).normalize('NFKC')).replace(/(?<=\p{L})\.$/u, '');

/** Maps each label to its most frequent spelling. */
export function findCanonicalSpellings(labels: readonly string[]): Map<string, string> {
  const occurrences = Map.groupBy(labels, (label) => label);
  const byFrequency = [...occurrences.keys()]
    .sort()
    .sort((a, b) => (occurrences.get(b)?.length ?? 0) - (occurrences.get(a)?.length ?? 0));
  const variantGroups = Map.groupBy(byFrequency, normaliseLabel);
  return new Map(
    [...variantGroups.values()].flatMap((variants) => variants.map((label) => [label, normaliseSpacing(variants[0])])),
  );
}

/** A fixed locale makes the order the same on every machine. */
const NATURAL_COLLATOR = new Intl.Collator('en', { numeric: true });

/** Orders 0, 1, 2, 10. Labels that collate as equal, such as `01` and `1`, are ordered by code unit. */
export function compareNaturally(a: string, b: string): number {
  return NATURAL_COLLATOR.compare(a, b) || Number(a > b) - Number(a < b);
}
