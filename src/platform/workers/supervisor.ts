// Decides which worker gets a call, and when a worker starts and ends. It runs on the main thread, which starts every worker.
import { range } from '../../math/arrays.ts';
import type { Call } from '../calls.ts';
import { balanceCalls } from './pool.ts';

/** Aborting `lifetime` terminates the worker and rejects its calls. A worker that fails aborts it with the cause. */
export type StartWorker = (kind: 'pool' | 'engine' | 'files', lifetime: AbortController) => Call;

/** They share one background engine, which keeps the run under review and is never terminated for their sake. */
const QUICK_METHODS = new Set(['rankTextWords']);
const RUN_METHODS = new Set(['run', 'apply', 'predict']);
export const MAX_SAMPLE_WORKER_COUNT = 4;

/** The reason with which a worker is terminated for the sake of another call. */
const INTERRUPTED = new Error('The worker was terminated because another call was aborted.');

interface Instance {
  readonly call: Call;
  readonly lifetime: AbortController;
}

/** Returns the live instance, and starts one if there is none. */
function keepAlive<Started extends Instance>(start: () => Started): () => Started {
  let instance: Started | undefined;
  return () => (instance?.lifetime.signal.aborted === false ? instance : (instance = start()));
}

function retryIfInterrupted(call: Call): Call {
  return async function attempt(method, request, options): Promise<unknown> {
    options?.signal?.throwIfAborted();
    return call(method, request, options).catch((error: unknown) => {
      if (error !== INTERRUPTED) throw error;
      return attempt(method, request, options);
    });
  };
}

/** For a call that nothing awaits. If it fails, so does the worker, and the next call starts another. */
const ignoreFailure = (response: Promise<unknown>) => void response.catch(() => {});

export function createSupervisor(startWorker: StartWorker, poolSize: number) {
  function startInstance(kind: Parameters<StartWorker>[0]): Instance {
    const lifetime = new AbortController();
    return { lifetime, call: startWorker(kind, lifetime) };
  }

  // The workers share a lifetime with each other and with the engines, whose calls to a dead one would never return.
  const getPool = keepAlive(() => {
    const lifetime = new AbortController();
    const workers = range(poolSize).map(() => startWorker('pool', lifetime));
    return { lifetime, workers, call: balanceCalls(workers.slice(0, MAX_SAMPLE_WORKER_COUNT)) };
  });

  function startEngine() {
    const engine = startInstance('engine');
    const pool = getPool();
    const terminate = () => engine.lifetime.abort(pool.lifetime.signal.reason);
    pool.lifetime.signal.addEventListener('abort', terminate, { signal: engine.lifetime.signal });
    const ports = pool.workers.map((callWorker) => {
      const { port1, port2 } = new MessageChannel();
      ignoreFailure(callWorker('connectEngine', { inputs: { port: port1 } }));
      return port2;
    });
    ignoreFailure(engine.call('connectPool', { inputs: ports }));
    return { ...engine, pool, runCount: 0 };
  }

  const getEngine = keepAlive(startEngine);
  const getSharedBackgroundEngine = keepAlive(startEngine);
  const getPreviewWorker = keepAlive(() => startInstance('pool'));
  let dedicatedEngineCount = 0;
  let spareFilesWorker: Instance | undefined;

  const callEngine: Call = async (method, request, options) => {
    const engine = getEngine();
    const isRun = RUN_METHODS.has(method);
    engine.runCount += Number(isRun);
    try {
      return await engine.call(method, request, options);
    } catch (error) {
      // Terminating stops the work at once, and no algorithm needs to poll. An aborted query must not restart a run.
      if (options?.signal?.aborted && (isRun || engine.runCount === 0)) {
        (isRun && dedicatedEngineCount === 0 ? engine.pool : engine).lifetime.abort(INTERRUPTED);
      }
      throw error;
    } finally {
      engine.runCount -= Number(isRun);
    }
  };

  const callBackgroundEngine: Call = (method, request, options) => {
    if (QUICK_METHODS.has(method)) return getSharedBackgroundEngine().call(method, request, options);
    const engine = startEngine();
    dedicatedEngineCount++;
    return engine.call(method, request, options).finally(() => {
      dedicatedEngineCount--;
      engine.lifetime.abort();
    });
  };

  /** Each call has a worker to itself, so that its end frees all that it held. `warmUp` loads the next one ahead. */
  const callFiles: Call = (method, request, options) => {
    const isSpareAlive = spareFilesWorker?.lifetime.signal.aborted === false;
    const worker = isSpareAlive ? spareFilesWorker! : startInstance('files');
    spareFilesWorker = method === 'warmUp' ? worker : undefined;
    const response = worker.call(method, request, options);
    return spareFilesWorker ? response : response.finally(() => worker.lifetime.abort());
  };

  return {
    callEngine: retryIfInterrupted(callEngine),
    callBackgroundEngine: retryIfInterrupted(callBackgroundEngine),
    callSampleWorker: retryIfInterrupted((...values) => getPool().call(...values)),
    /** It is not in the pool, so it neither queues behind a run nor ends with one. */
    callPreviewWorker: ((...values) => getPreviewWorker().call(...values)) satisfies Call,
    callFiles,
    warmUp(): void {
      ignoreFailure(getEngine().call('warmUp'));
      ignoreFailure(callFiles('warmUp'));
    },
  };
}
