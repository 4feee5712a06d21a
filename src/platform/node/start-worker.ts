// The main thread's side of one worker thread.
import { getCompileCacheDir } from 'node:module';
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import { connectEndpoint } from '../workers/bridge.ts';
import type { StartWorker } from '../workers/supervisor.ts';
import { raceAbort } from '../calls.ts';
import { toEndpoint } from './endpoint.ts';

export interface WorkerData {
  readonly kind: Parameters<StartWorker>[0];
  readonly port: MessagePort;
  /** Set if the main thread caches compiled code, which a worker does not inherit. */
  readonly compileCacheDirectory?: string;
}

/** The worker keeps the process alive only while it has a call in progress. */
export const startWorker: StartWorker = (kind, lifetime) => {
  const { port1: port, port2 } = new MessageChannel();
  const worker = new Worker(new URL('./worker.ts', import.meta.url), {
    name: kind,
    workerData: { kind, port: port2, compileCacheDirectory: getCompileCacheDir() } satisfies WorkerData,
    transferList: [port2],
    // The caller's flags, such as --input-type, may not apply to a file.
    execArgv: [],
  });
  const call = connectEndpoint(toEndpoint(port));
  worker.on('error', (error: Error) =>
    lifetime.abort(new Error(`A worker thread (${kind}) failed: ${error.message}`, { cause: error })),
  );
  worker.on('exit', (exitCode) => lifetime.abort(new Error(`A worker thread (${kind}) exited with code ${exitCode}.`)));
  lifetime.signal.addEventListener('abort', () => void worker.terminate());
  port.unref();
  worker.unref();

  let activeCallCount = 0;
  return (method, request, options) => {
    if (activeCallCount++ === 0) worker.ref();
    return raceAbort([options?.signal, lifetime.signal], () => call(method, request, options)).finally(() => {
      if (--activeCallCount === 0) worker.unref();
    });
  };
};
