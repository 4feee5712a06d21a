// Numbers as the user types them, and the errors for those that a setting does not allow.
import type { Schema } from './schema.ts';

const NUMBER_PATTERN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** The comma in "1,000" separates either thousands or decimals. */
const AMBIGUOUS_NUMBER_PATTERN = /^[+-]?[1-9]\d{0,2}(,\d{3})+$/;
export const COMMA_RULE = 'Use a comma only between values, a full stop for decimals, and nothing between thousands.';

const normaliseText = (text: string) => text.normalize('NFKC').replaceAll('−', '-').trim();

/** Accepts a decimal comma. Returns `text` itself if it is not a number, so that validation reports it. */
export function parseNumber(text: string): number | string {
  const normalised = normaliseText(text);
  const decimal = normalised.replace(',', '.');
  const isValid = NUMBER_PATTERN.test(decimal) && !AMBIGUOUS_NUMBER_PATTERN.test(normalised);
  return isValid && Number.isFinite(Number(decimal)) ? Number(decimal) : text;
}

/** Returns `text` itself if one of its commas may be part of a number, as in "1,000" and "0,5 1,5". */
export function parseNumberList(text: string): (number | string)[] | string {
  const normalised = normaliseText(text);
  if (/,0\d|(^|[^\d.])0,\d/.test(normalised) || (/\d,\d/.test(normalised) && /[\s;]/.test(normalised))) return text;
  return normalised
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(parseNumber);
}

/** Whether `schema` describes a number or a list of numbers. */
export function isNumericSchema(schema: Schema): boolean {
  const { type, enum: options } = schema.items ?? schema;
  return (type === 'number' || type === 'integer') && !options;
}

function describeRange({ type, minimum, exclusiveMinimum, maximum, exclusiveMaximum }: Schema): string {
  const noun = type === 'integer' ? 'a whole number' : 'a number';
  // zod gives every integer the safe range.
  const [low, high] = [minimum, maximum].map((bound) =>
    Math.abs(bound ?? Infinity) < Number.MAX_SAFE_INTEGER ? bound : undefined,
  );
  if (low !== undefined && high !== undefined) return `${noun} from ${low} to ${high}`;
  const bounds = Object.entries({
    above: exclusiveMinimum,
    'of at least': low,
    below: exclusiveMaximum,
    'up to': high,
  }).flatMap(([relation, bound]) => (bound === undefined ? [] : `${relation} ${bound}`));
  return `${noun} ${bounds.join(' and ')}`.trim();
}

function isInRange(schema: Schema, value: unknown): boolean {
  const { minimum = -Infinity, exclusiveMinimum = -Infinity, maximum = Infinity, exclusiveMaximum = Infinity } = schema;
  if (typeof value !== 'number' || (schema.type === 'integer' && !Number.isInteger(value))) return false;
  return value >= minimum && value > exclusiveMinimum && value <= maximum && value < exclusiveMaximum;
}

export function describeValue(value: unknown): string {
  if (typeof value === 'string') return value.trim() ? `“${value.trim()}”` : 'an empty value';
  return typeof value === 'number' ? `${value}` : (JSON.stringify(value)?.slice(0, 60) ?? 'an empty value');
}

/** For a numeric `schema`: the invalid value and the allowed range, or `undefined` if `value` is valid. */
export function findNumberError(schema: Schema, value: unknown): string | undefined {
  const { items, minItems = 0, maxItems = Infinity } = schema;
  if (!items) {
    if (isInRange(schema, value)) return undefined;
    const hint = AMBIGUOUS_NUMBER_PATTERN.test(String(value).trim()) ? ', with nothing between thousands' : '';
    return `${describeValue(value)} is not allowed. Use ${describeRange(schema)}${hint}.`;
  }
  if (!Array.isArray(value)) return `${describeValue(value)} is not allowed. ${COMMA_RULE}`;
  if (value.length >= minItems && value.length <= maxItems)
    return value.map((element) => findNumberError(items, element)).find(Boolean);
  const count = maxItems === Infinity ? `at least ${minItems}` : `from ${minItems} to ${maxItems}`;
  const list = value.length === 0 ? 'an empty list' : `a list of ${value.length}`;
  return `${list} is not allowed. Give ${count} values, each ${describeRange(items)}.`;
}
