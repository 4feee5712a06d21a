// The recipes' JSON Schema. Forms and listings are drawn from it, so a new feature or learner needs no code for them.
// This module imports zod, so the page must load it lazily.
import { z } from 'zod';
import { type Recipe, recipeSchema } from '../../pipeline/recipe.ts';
import { getSetting, withSetting } from '../recipes.ts';
import { describeValue, findNumberError, isNumericSchema } from './numbers.ts';

/** The part of JSON Schema that recipes use. */
export interface Schema {
  readonly type?: string;
  readonly title?: string;
  readonly description?: string;
  readonly default?: unknown;
  readonly const?: unknown;
  readonly enum?: readonly (string | number)[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: number;
  readonly exclusiveMaximum?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  readonly items?: Schema;
  // oxlint-disable-next-line sightwords/standard-names -- a JSON Schema keyword
  readonly oneOf?: readonly Schema[];
}

export type Settings = Readonly<Record<string, unknown>>;

const JOB_SCHEMAS = (z.toJSONSchema(recipeSchema, { io: 'input' }) as Schema).oneOf ?? [];

export function getJobSchema(job: string): Schema {
  return JOB_SCHEMAS.find(({ properties }) => properties?.job.const === job)!;
}

export function getKind({ properties }: Schema): string {
  return String(properties?.kind.const);
}

/** The member of a union that describes `value`. */
export function findMember({ oneOf }: Schema, value: unknown): Schema | undefined {
  return oneOf?.find((member) => getKind(member) === (value as Settings | undefined)?.kind);
}

export function getDefaultValue(schema: Schema): unknown {
  if (schema.oneOf) return getDefaultValue(findMember(schema, schema.default) ?? schema.oneOf[0]);
  if (!schema.properties) return schema.default ?? schema.const ?? (schema.type === 'array' ? [] : '');
  const properties = Object.entries(schema.properties).filter(
    ([name, property]) => 'default' in property || schema.required?.includes(name),
  );
  return Object.fromEntries(properties.map(([name, property]) => [name, getDefaultValue(property)]));
}

function describeError(schema: Schema | undefined, value: unknown, message: string): string {
  const options = schema?.enum ?? schema?.oneOf?.map(getKind);
  if (options) {
    const choice = schema?.oneOf ? (value as Settings | undefined)?.kind : value;
    return `${describeValue(choice)} is not allowed. Use one of ${options.join(', ')}.`;
  }
  if (schema?.type === 'string' && typeof value === 'string' && !value.trim()) return 'an empty value is not allowed.';
  return (schema && isNumericSchema(schema) && findNumberError(schema, value)) || message;
}

interface Validation {
  readonly recipe?: Recipe;
  /** Names the first invalid setting by its title, with its value and what is allowed. */
  readonly error?: string;
  /** Of that setting. */
  readonly path?: readonly string[];
}

/** The recipe with its defaults filled in, or an error. */
export function validateRecipe(draft: Settings): Validation {
  const { data, error } = recipeSchema.safeParse(draft);
  if (!error) return { recipe: data };
  const [issue] = error.issues;
  const path: string[] = [];
  let schema: Schema | undefined = getJobSchema(String(draft.job));
  let value: unknown = draft;
  let title = 'Settings';
  for (const key of issue.path.map(String)) {
    // A list of numbers is one setting, and so is the choice of a kind.
    if (schema && (isNumericSchema(schema) || (schema.oneOf && key === 'kind'))) break;
    const member: Schema | undefined = schema && (findMember(schema, value) ?? schema);
    schema = member?.items ?? member?.properties?.[key];
    value = (value as Settings)[key];
    title = schema?.title ?? title;
    path.push(key);
  }
  return { error: `${title}: ${describeError(schema, value, issue.message)}`, path };
}

/** `draft`, with each invalid setting as `fallback` has it. Returns `fallback` if that does not make it valid. */
export function revertInvalidSettings(draft: Settings, fallback: Recipe): Recipe {
  const { recipe, path = [] } = validateRecipe(draft);
  if (recipe) return recipe;
  const value = getSetting(fallback, path);
  const isRevertible = path.length > 0 && value !== getSetting(draft as Recipe, path);
  return isRevertible ? revertInvalidSettings(withSetting(draft, path, value), fallback) : fallback;
}
