// The page's side of one worker. worker-scope.ts is the other side.
import { type Call, raceAbort } from '../calls.ts';
import { connectEndpoint } from '../workers/bridge.ts';
import type { StartWorker } from '../workers/supervisor.ts';
import type { WorkerFailure, WorkerStatus } from './worker-scope.ts';

const createLoaderSource = (url: string) => `
  const url = ${JSON.stringify(url)};
  import(url).catch((error) => {
    const entry = performance.getEntriesByType('resource').find(({ responseStatus }) => responseStatus >= 400);
    postMessage({ failure: { url: entry?.name ?? url, reason: entry ? 'HTTP ' + entry.responseStatus : error.message } });
  });
`;

function createWorkerError({ url, reason }: WorkerFailure): Error {
  const cause = url
    ? `The app's file ${url.split('/').at(-1)} could not be loaded (${reason}). Check the connection and try again.`
    : `A background worker failed (${reason}). Nothing is lost: try again.`;
  return new Error(`${cause} If it fails again, reload the page.`);
}

/**
 * `url` comes from a `?worker&url` import. The worker's `name` is its kind.
 *
 * A worker started from a URL takes its content security policy from the server's headers, which a static host does
 * not send. One started from a blob inherits the page's.
 */
export function createWorkerStarter(url: string): StartWorker {
  // The development server has no policy, and its URLs start with `/`, which a blob cannot resolve.
  const loaderUrl = import.meta.env.DEV
    ? url
    : URL.createObjectURL(new Blob([createLoaderSource(url)], { type: 'text/javascript' }));

  return (kind, lifetime) => {
    const worker = new Worker(loaderUrl, { type: 'module', name: kind });
    const connection = Promise.withResolvers<Call>();
    lifetime.signal.addEventListener('abort', () => worker.terminate());
    worker.addEventListener('message', ({ data }: MessageEvent<WorkerStatus>) => {
      if (data.isReady) connection.resolve(connectEndpoint(worker));
      if (data.failure) lifetime.abort(createWorkerError(data.failure));
    });
    worker.addEventListener('error', (event) => {
      event.preventDefault();
      // Only the event for a script that did not load has no message.
      lifetime.abort(createWorkerError(event.message ? { reason: event.message } : { url, reason: 'request failed' }));
    });
    return (method, request, options) =>
      raceAbort([options?.signal, lifetime.signal], async () => (await connection.promise)(method, request, options));
  };
}
