import type { StageTime, TaskOptions } from './run.ts';

/** More frequent reports would only load the page's thread. */
const REPORT_INTERVAL_MS = 200;

export interface StageClock {
  /** Ends the previous stage, and returns the function that counts this one's completed work. */
  begin(stage: string, total?: number): (completedCount: number) => void;
  /** Returns the timings since the previous `finish`. */
  finish(): StageTime[];
}

/** `begin`, and the function that it returns, throw once `signal` has aborted. */
export function createStageClock({ onProgress, signal }: TaskOptions): StageClock {
  const secondsByStage = new Map<string, number>();
  let current: { stage: string; startTime: number } | undefined;

  function endStage(): void {
    if (!current) return;
    const seconds = (performance.now() - current.startTime) / 1000;
    secondsByStage.set(current.stage, (secondsByStage.get(current.stage) ?? 0) + seconds);
    current = undefined;
  }

  return {
    begin(stage, total = 0) {
      signal?.throwIfAborted();
      endStage();
      const startTime = performance.now();
      current = { stage, startTime };
      let [done, reportTime] = [0, startTime];
      onProgress?.({ stage, done, total });
      return (completedCount) => {
        signal?.throwIfAborted();
        done += completedCount;
        const now = performance.now();
        if (now - reportTime < REPORT_INTERVAL_MS) return;
        reportTime = now;
        onProgress?.({ stage, done, total, secondsLeft: (((now - startTime) / done) * (total - done)) / 1000 });
      };
    },
    finish() {
      endStage();
      const timings = Array.from(secondsByStage, ([stage, seconds]) => ({ stage, seconds }));
      secondsByStage.clear();
      return timings;
    },
  };
}
