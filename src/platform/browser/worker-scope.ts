// A worker's side of start-worker.ts.
// A worker that cannot load one of the app's files has the page replace it, because a browser may remember a failed
// `import()` for the worker's lifetime.
import type { Endpoint } from 'comlink';
import { type Call, invokeMethod } from '../calls.ts';
import { serveCalls } from '../workers/bridge.ts';

export interface WorkerFailure {
  /** The file that could not be loaded, if that is the cause. */
  readonly url?: string;
  readonly reason: string;
}

export interface WorkerStatus {
  readonly isReady?: boolean;
  readonly failure?: WorkerFailure;
}

/** The messages of Chromium and Firefox, which end with the URL, and of Safari. */
export const IMPORT_ERROR = /dynamically imported module: (?<url>\S+)|module script failed/;

/** Never settles: the page terminates this worker, and rejects its calls with `failure`. */
export function reportFailure(failure: WorkerFailure): Promise<never> {
  postMessage({ failure } satisfies WorkerStatus);
  return new Promise(() => {});
}

/** Resource timing has the HTTP status, which an error lacks, and also shows an error that a service caught. */
function findImportFailure(error?: unknown): WorkerFailure | undefined {
  const entries = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
  const entry = entries.find(({ name, responseStatus }) => name.endsWith('.js') && responseStatus >= 400);
  if (entry) return { url: entry.name, reason: `HTTP ${entry.responseStatus}` };
  const match = IMPORT_ERROR.exec(String(error));
  if (!match) return undefined;
  return match.groups?.url ? { url: match.groups.url, reason: 'request failed' } : { reason: String(error) };
}

/** For an error from loading or starting a module, without which this worker is of no use. */
export function reportStartError(error: unknown): Promise<never> {
  return reportFailure(findImportFailure(error) ?? { reason: String(error) });
}

/** Serves the page, or an engine if `port` is given. `getService` also waits for whatever `method` depends on. */
export function serveService(
  getService: (method: string) => object | Promise<object>,
  { port, transfersResults }: { port?: MessagePort; transfersResults?: boolean } = {},
): void {
  const handleCall: Call = async (method, request, options) => {
    const response = Promise.resolve(getService(method)).then((service) =>
      invokeMethod(service, method, request, options),
    );
    const failure = await response.then(() => findImportFailure(), findImportFailure);
    return failure ? reportFailure(failure) : response;
  };
  serveCalls(port ?? (globalThis as Endpoint), handleCall, { transfersResults });
  if (!port) postMessage({ isReady: true } satisfies WorkerStatus);
}
