import { readdirSync, readFileSync } from 'node:fs';
import { sum } from '../../src/math/arrays.ts';

/** Traverses only the descendants of `parentId`, because reading every process would slow the benchmark. */
function sumDescendantKilobytes(parentId: number | string): number {
  try {
    const children = readdirSync(`/proc/${parentId}/task`).flatMap(
      (thread) => readFileSync(`/proc/${parentId}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    const readSizes = (pid: string) =>
      readFileSync(`/proc/${pid}/status`, 'utf8').match(/(?<=Rss(Anon|Shmem):\s+)\d+/g) ?? [];
    return sum(children.map((child) => sum(readSizes(child).map(Number)) + sumDescendantKilobytes(child)));
  } catch {
    // A process or a thread can end between being listed and being read. The next sample replaces this one.
    return 0;
  }
}

/** The private and shared memory of all processes that this one started, which are the browser's. Linux only. */
export function getBrowserMegabytes(): number {
  return process.platform === 'linux' ? Math.round(sumDescendantKilobytes(process.pid) / 1024) : NaN;
}
