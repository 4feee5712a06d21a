// Part of the service worker. Copying the app into the cache takes CPU time from a run, so each download of the
// installation first waits for the lock that src/app/offline.ts holds while a page is busy.
const BUSY_LOCK = 'sightwords-busy';
/** Firefox ends a service worker whose installation takes a minute. */
const MAX_PAUSE_MS = 40_000;

const fetchImmediately = self.fetch.bind(self);

self.addEventListener('install', () => {
  const signal = AbortSignal.timeout(MAX_PAUSE_MS);
  self.fetch = async (...request) => {
    await navigator.locks.request(BUSY_LOCK, { signal }, () => undefined).catch(() => undefined);
    return fetchImmediately(...request);
  };
});

self.addEventListener('activate', () => {
  self.fetch = fetchImmediately;
});
