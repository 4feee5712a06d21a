// A service's methods as one function, so that a wrapper is written once for all of them.
import type { TaskOptions } from '../pipeline/run.ts';

/** `TaskOptions`, and any other callbacks by name. */
export type CallOptions = TaskOptions & Record<string, unknown>;
export type Call = (method: string, request?: unknown, options?: CallOptions) => Promise<unknown>;

/** An object with `properties`, on which every other name is a method that forwards to `call`. */
export function createClient<Service extends object>(call: Call, properties: Partial<Service> = {}): Service {
  return new Proxy(properties, {
    // With a `then` method, `await` would take the client for a promise.
    get: (target, name) =>
      name in target || typeof name === 'symbol' || name === 'then'
        ? Reflect.get(target, name)
        : (request: unknown, options?: CallOptions) => call(name, request, options),
  }) as Service;
}

/** Calls `target[name]` with `values`. */
export function invokeMethod(target: object, name: string, ...values: unknown[]): unknown {
  return Reflect.apply(Reflect.get(target, name) as () => unknown, target, values);
}

/** Settles as `start()` does, or with the reason of the first of `signals` to abort. */
export function raceAbort<T>(signals: readonly (AbortSignal | undefined)[], start: () => T | Promise<T>): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const onAbort = () => reject(signals.find((signal) => signal?.aborted)?.reason);
  for (const signal of signals) signal?.addEventListener('abort', onAbort);
  if (signals.some((signal) => signal?.aborted)) onAbort();
  else void new Promise<T>((resolveStart) => resolveStart(start())).then(resolve, reject);
  return promise.finally(() => signals.forEach((signal) => signal?.removeEventListener('abort', onAbort)));
}
