import type { StageTime } from '../../src/pipeline/run.ts';

export const formatSeconds = (seconds: number) =>
  seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
export const formatStages = (timings: readonly StageTime[]) =>
  timings.map(({ stage, seconds }) => `${stage} ${formatSeconds(seconds)}`).join(', ');

/** Prints one row of a Markdown table. */
export function printRow(name: string, ...metrics: (string | number)[]): void {
  console.log(`| ${[name, ...metrics].join(' | ')} |`);
}
