/// <reference types="vite-plugin-pwa/vanillajs" />
// After one visit the app works offline. A new version is never forced on an open tab, whose code and workers it
// would remove during a run: the browser switches to it once every tab has closed.
import { registerSW } from 'virtual:pwa-register';
import { create } from 'zustand';
import { showNotification } from './projects/notifications.ts';
import { workspace } from './store.ts';

/** While a page holds it, public/pause-caching.js starts no download. */
const BUSY_LOCK = 'sightwords-busy';
/** Covers the gap between an import and its run, and the drawing of the results. */
const IDLE_MS = 1500;

export const useOfflineState = create(() => ({ isReady: false }));

/** Filling the cache takes CPU time from the workers, so an import or a run has priority. */
function pauseCachingWhileBusy(): void {
  let isLocked = false;
  workspace.store.subscribe(({ importTask, project }) => {
    if (isLocked || !(importTask ?? project?.task)) return;
    isLocked = true;
    void navigator.locks
      .request(BUSY_LOCK, { mode: 'shared' }, () => workspace.persistence.waitUntilIdle(IDLE_MS))
      // Where site data is blocked there are no locks, and no cache either.
      .catch(() => undefined)
      .finally(() => (isLocked = false));
  });
}

export function startOffline(): void {
  // Browsers withhold service workers over plain HTTP.
  if (!('serviceWorker' in navigator)) return;
  // The service worker takes control only once the whole app is cached.
  const updateState = () => useOfflineState.setState({ isReady: navigator.serviceWorker.controller !== null });
  navigator.serviceWorker.addEventListener('controllerchange', updateState);
  updateState();
  pauseCachingWhileBusy();
  registerSW({
    immediate: true,
    onNeedRefresh: () =>
      showNotification('update', {
        title: 'A new version is ready',
        text: 'It starts once you have closed every Sightwords tab. Your saved projects stay.',
      }),
    // The default reloads the page.
    onNeedReload: () => undefined,
  });
}
