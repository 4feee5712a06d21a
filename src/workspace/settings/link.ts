// Whole recipes as one URL parameter: JSON, gzipped, in base64url. The checksum of gzip detects a damaged link.
// This module imports zod, so the page must load it lazily.
import { isPlainObject } from 'es-toolkit';
import { z } from 'zod';
import { formatInteger } from '../../dataset/limits.ts';
import { PRESETS, type RecipeId } from '../../pipeline/presets.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import type { Project } from '../../storage/project.ts';
import { getRecipe, parseRecipeId, planRecipes } from '../recipes.ts';
import { type Settings, validateRecipe } from './schema.ts';

export interface LinkedSettings {
  /** Absent if Run does every job that the data allows. */
  readonly recipeId?: RecipeId;
  readonly recipes: readonly Recipe[];
}

const LINK_VERSION = 1;
/** Firefox refuses a URL of over 1 MiB. */
const MAX_LINK_LENGTH = 1_000_000;
const MAX_JSON_BYTES = 20_000_000;
const NEWER_VERSION_HINT = 'It may come from a newer version of Sightwords.';

const payloadSchema = z.object({
  version: z.number(),
  recipeId: z.string().optional(),
  recipes: z.array(z.looseObject({ id: z.string() })).min(1),
});

/** Every recipe that Run would use. */
export function getLinkedSettings(project: Project): LinkedSettings {
  return { recipeId: project.recipeId, recipes: planRecipes(project).map((id) => getRecipe(project, id)) };
}

export async function encodeSettings(settings: LinkedSettings): Promise<string> {
  const json = new Blob([JSON.stringify({ version: LINK_VERSION, ...settings })]);
  const gzipped = await new Response(json.stream().pipeThrough(new CompressionStream('gzip'))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(gzipped), (byte) => String.fromCharCode(byte)).join(''));
  if (base64.length > MAX_LINK_LENGTH || json.size > MAX_JSON_BYTES) {
    throw new Error(
      `These settings take ${formatInteger(base64.length)} characters, and a link holds ${formatInteger(MAX_LINK_LENGTH)}. Share an imported vocabulary as a file instead.`,
    );
  }
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

async function decodeJson(encoded: string): Promise<unknown> {
  const bytes = Uint8Array.from(atob(encoded.replaceAll('-', '+').replaceAll('_', '/')), (byte) => byte.charCodeAt(0));
  let byteCount = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      byteCount += chunk.length;
      if (byteCount > MAX_JSON_BYTES) throw new RangeError(`The JSON is over ${MAX_JSON_BYTES} bytes.`);
      controller.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')).pipeThrough(limiter);
  return new Response(stream).json();
}

/** The first key of `input` that parsing dropped. Ignoring it would run another experiment than the sender's. */
export function findUnknownKey(input: unknown, parsed: unknown): string | undefined {
  if (!isPlainObject(input) && !Array.isArray(input)) return undefined;
  for (const [key, value] of Object.entries(input)) {
    const unknownKey = Object.hasOwn(parsed as Settings, key) ? findUnknownKey(value, (parsed as Settings)[key]) : key;
    if (unknownKey !== undefined) return unknownKey;
  }
  return undefined;
}

function requireRecipeId(name: string): RecipeId {
  const id = parseRecipeId(name);
  if (!id) throw new Error(`The link names the unknown recipe “${name}”. ${NEWER_VERSION_HINT}`);
  return id;
}

function parseLinkedRecipe(input: Settings & { id: string }): Recipe {
  const { job } = PRESETS[requireRecipeId(input.id)].recipe;
  if (input.job !== job) throw new Error(`The link’s recipe “${input.id}” must have the job “${job}”.`);
  const { recipe, error } = validateRecipe(input);
  if (!recipe) throw new Error(`The link has an invalid setting. ${error}`);
  const unknownKey = findUnknownKey(input, recipe);
  if (unknownKey !== undefined)
    throw new Error(`The link has the unknown setting “${unknownKey}”. ${NEWER_VERSION_HINT}`);
  return recipe;
}

/** Throws a message for the user unless every setting in `encoded` can be used as it is. */
export async function decodeSettings(encoded: string): Promise<LinkedSettings> {
  const json = await decodeJson(encoded).catch((cause: unknown) => {
    throw new Error('The link is damaged or cut short. Ask for it again, and copy all of it.', { cause });
  });
  const version = (json as Settings | null)?.version;
  if (typeof version === 'number' && version !== LINK_VERSION)
    throw new Error(`The link has format version ${version}, not ${LINK_VERSION}. ${NEWER_VERSION_HINT}`);
  const { data } = payloadSchema.safeParse(json);
  if (!data || !data.recipes.some(({ id }) => id === (data.recipeId ?? id)))
    throw new Error('The link does not hold Sightwords settings.');
  const recipes = data.recipes.map(parseLinkedRecipe);
  return { recipeId: parseRecipeId(data.recipeId), recipes };
}
