// The values that a sweep tries: which are offered, and how typed ones are parsed.
import { COMMA_RULE, parseNumberList } from './numbers.ts';
import type { Schema } from './schema.ts';

const MAX_VALUE_COUNT = 12;

/** The setting's own grid, or a geometric series around its value. */
export function suggestSweepValues(
  value: unknown,
  { type, minimum = -Infinity, maximum = Infinity }: Schema,
): number[] {
  if (Array.isArray(value)) return value.slice(0, MAX_VALUE_COUNT) as number[];
  const hasWideRange = type !== 'integer' && maximum >= 1000;
  const centre = Number(value) || Math.min(maximum, 8) / 4;
  const series = (hasWideRange ? [0.01, 0.1, 1, 10, 100] : [0.25, 0.5, 1, 2, 4]).map((factor) => {
    const clamped = Math.min(Math.max(centre * factor, minimum), maximum);
    return type === 'integer' ? Math.round(clamped) : Number(clamped.toPrecision(6));
  });
  return [...new Set([...series, Number(value)])].sort((a, b) => a - b);
}

/** Returns distinct values in ascending order. Throws a message for the user if `text` is invalid. */
export function parseSweepValues(text: string): number[] {
  const parsed = parseNumberList(text);
  if (typeof parsed === 'string') throw new Error(COMMA_RULE);
  const invalidWord = parsed.find((value) => typeof value === 'string');
  if (invalidWord) throw new Error(`“${invalidWord}” is not a number.`);
  const values = [...new Set(parsed as number[])].sort((a, b) => a - b);
  if (values.length < 2 || values.length > MAX_VALUE_COUNT)
    throw new Error(`Give from 2 to ${MAX_VALUE_COUNT} different values.`);
  return values;
}
