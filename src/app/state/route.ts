// The screen and its selection live in the URL's hash, as `#/attributes?term=red`, so that Back and Forward work.
import { create } from 'zustand';

/** In the order of the navigation rail. */
export const SCREEN_TITLES = {
  data: 'Data',
  categories: 'Categories',
  attributes: 'Attributes',
  fill: 'Fill in',
  explore: 'Explore',
  runs: 'Runs',
  'hand-ins': 'Hand-ins',
};
export type ScreenId = keyof typeof SCREEN_TITLES;
export const SCREEN_IDS = Object.keys(SCREEN_TITLES) as ScreenId[];
export const SCREEN_OF_JOB = {
  categories: 'categories',
  attributes: 'attributes',
  similar: 'explore',
  fill: 'fill',
} as const;

type Params = Readonly<Record<string, string | number | undefined>>;

interface Route {
  readonly screen: ScreenId;
  readonly params: URLSearchParams;
}

function readRoute(): Route {
  const [name, query] = location.hash.slice(2).split('?');
  return { screen: SCREEN_IDS.find((screen) => screen === name) ?? 'data', params: new URLSearchParams(query) };
}

export const useRoute = create<Route>(readRoute);
addEventListener('popstate', () => useRoute.setState(readRoute()));

export function getScreenLink(screen: ScreenId, params: Params = {}): string {
  const entries = Object.entries(params).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
  return `#/${screen}${entries.length > 0 ? `?${new URLSearchParams(entries)}` : ''}`;
}

export function navigate(screen: ScreenId, params?: Params): void {
  const link = getScreenLink(screen, params);
  if (link !== location.hash) history.pushState(history.state, '', link);
  useRoute.setState(readRoute());
}

/** Stays on this screen, and keeps the parameters that are not in `changes`. */
export function setParams(changes: Params): void {
  const { screen, params } = useRoute.getState();
  navigate(screen, { ...Object.fromEntries(params), ...changes });
}
