// Replaces every worker at a moment when that interrupts no call.
import type { StartWorker } from '../workers/supervisor.ts';

/** After `restartWhenIdle`, the workers of the returned `startWorker` end as soon as none has a call in progress. */
export function createRestartableStarter(start: StartWorker) {
  const lifetimes = new Set<AbortController>();
  let activeCallCount = 0;
  let isRestartPending = false;

  function terminateIfIdle(): void {
    if (!isRestartPending || activeCallCount > 0) return;
    isRestartPending = false;
    for (const lifetime of lifetimes) lifetime.abort();
  }

  const startWorker: StartWorker = (kind, lifetime) => {
    const call = start(kind, lifetime);
    lifetimes.add(lifetime);
    lifetime.signal.addEventListener('abort', () => lifetimes.delete(lifetime));
    return (...request) => {
      activeCallCount++;
      return call(...request).finally(() => {
        activeCallCount--;
        terminateIfIdle();
      });
    };
  };

  function restartWhenIdle(): void {
    isRestartPending = true;
    terminateIfIdle();
  }

  return { startWorker, restartWhenIdle };
}
