// The URL's query. As a link gave it, it is a request for a recipe. While a project is open, it mirrors that project.
// Whole recipes travel in the fragment, which a browser does not send to the host.
import { create } from 'zustand';
import { PRETRAINED_MODEL_IDS } from '../../pretrained/catalogue.ts';
import { getRecipe, getTerms, parseRecipeId, type RecipeRequest } from '../../workspace/recipes.ts';
import type { OpenProject } from '../../workspace/store.ts';
import { getErrorMessage } from '../../workspace/tasks.ts';
import { workspace } from '../store.ts';
import { getScreenLink } from './route.ts';

interface Link {
  /** `location.search` when the page was navigated to. */
  readonly search: string;
  /** The fragment's `settings` parameter. */
  settings?: string;
  /** A saved project has taken the request already. */
  isApplied?: boolean;
}

const readSettingsParam = () => new URLSearchParams(location.hash.split('?')[1]).get('settings') ?? undefined;

const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
const storedLink = navigation?.type === 'navigate' ? null : (history.state as Link | null);
/** Kept in the history entry, because after a reload the query is only the mirror of the restored project. */
const link: Link = storedLink ?? { search: location.search, settings: readSettingsParam() };
const linkParams = new URLSearchParams(link.search);

const modelNames = linkParams
  .get('pretrained')
  ?.split(',')
  .map((name) => name.trim())
  .filter(Boolean);
const unknownModelName = modelNames?.find((name) => !PRETRAINED_MODEL_IDS.some((id) => id === name));

const QUERY_REQUEST: RecipeRequest = {
  pretrainedModelIds: modelNames && PRETRAINED_MODEL_IDS.filter((id) => modelNames.includes(id)),
  recipeId: parseRecipeId(linkParams.get('recipe')),
  terms: (linkParams.get('terms') || undefined)?.split(','),
  precision: linkParams.get('precision') ? Number(linkParams.get('precision')) : undefined,
  columns: (linkParams.get('columns') || undefined)?.split(','),
};

/** What every new project of this tab starts with. The link's settings join it once they are validated. */
export const LINK_REQUEST: RecipeRequest = { ...QUERY_REQUEST };

/** Nothing may be opened while the link's settings are pending or invalid, because it would get the defaults. */
export const useLinkStatus = create<{ readonly isPending?: boolean; readonly error?: string }>(() => ({}));

/** Without `encoded`, drops the link's settings. Resolves to whether they are valid. */
export async function loadLinkSettings(encoded?: string): Promise<boolean> {
  link.settings = encoded;
  Object.assign(LINK_REQUEST, { recipeId: QUERY_REQUEST.recipeId, recipes: undefined });
  useLinkStatus.setState({ isPending: encoded !== undefined }, true);
  if (encoded === undefined) return true;
  try {
    const { decodeSettings } = await import('../../workspace/settings/link.ts');
    Object.assign(LINK_REQUEST, await decodeSettings(encoded));
    useLinkStatus.setState({}, true);
    return true;
  } catch (error) {
    useLinkStatus.setState({ error: getErrorMessage(error) }, true);
    return false;
  }
}

// Ignoring the name would run another experiment than the link's.
if (unknownModelName === undefined) void loadLinkSettings(link.settings);
else {
  const error = `It names the unknown pretrained model “${unknownModelName}”. The models are ${PRETRAINED_MODEL_IDS.join(' and ')}.`;
  useLinkStatus.setState({ error });
}
// A link that differs from the address only in its fragment does not reload the page. Its entry has no state.
addEventListener('popstate', ({ state }) => {
  const encoded = readSettingsParam();
  if (state !== null || encoded === undefined) return;
  link.isApplied = false;
  void loadLinkSettings(encoded).then((isValid) => isValid && workspace.store.getState().project && applyLinkRequest());
});

export function formatSettingsLink(settings: string): string {
  return new URL(`${location.pathname}${getScreenLink('data', { settings })}`, location.href).href;
}

/** Gives the link's request to the open project, if it is the first saved one that the user opens. */
export function applyLinkRequest(): void {
  if (link.isApplied) return;
  link.isApplied = true;
  workspace.requestRecipe(LINK_REQUEST);
  updateAddress();
}

/** The fields of a project that its address depends on. */
export const MIRRORED_KEYS = ['recipeId', 'editedRecipes', 'pretrainedModelIds', 'usesStoredModels'] as const;

function formatSearch(project: OpenProject): string {
  const { recipeId } = project;
  const recipe = project.editedRecipes.has(recipeId ?? 'attributes') && getRecipe(project, recipeId ?? 'attributes');
  const terms = recipe ? getTerms(recipe).join() : '';
  const fill = recipe && recipe.job === 'fill' && { precision: `${recipe.precision}`, columns: recipe.columns.join() };
  // An address with a recipe and no model would run without one.
  const pretrained = recipeId || !project.usesStoredModels ? project.pretrainedModelIds.join() : '';
  const params = Object.entries({ recipe: recipeId ?? '', terms, ...fill, pretrained });
  return new URLSearchParams(params.filter(([, value]) => value)).toString();
}

/** Mirrors the open project's recipe and terms. Without a project, restores the link's query. */
export function updateAddress(): void {
  const { project } = workspace.store.getState();
  const url = new URL(location.href);
  url.search = project ? formatSearch(project) : link.search;
  const settings = project ? undefined : link.settings;
  if (settings !== readSettingsParam()) url.hash = getScreenLink('data', { settings });
  history.replaceState(link, '', url);
}
