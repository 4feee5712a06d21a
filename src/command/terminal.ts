// Progress and notices, on standard error.
import { formatInteger } from '../dataset/limits.ts';
import type { Progress } from '../pipeline/run.ts';

const { stderr } = process;
const CLEAR_LINE = '\r\x1b[K';
let isProgressShown = false;

/** File names and cells are the user's text, which must not act as a terminal's control sequences. */
const escapeControls = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, '\ufffd');

/** Does nothing unless standard error is a terminal. */
export function showProgress({ stage, done, total, secondsLeft = 0 }: Progress): void {
  if (!stderr.isTTY || process.env.TERM === 'dumb') return;
  const count =
    total > 0 ? `: ${formatInteger(done)} of ${formatInteger(total)}` : done ? `: ${formatInteger(done)}` : '';
  const remaining = secondsLeft >= 1 ? `, ${formatInteger(Math.round(secondsLeft))} s left` : '';
  // A line that wraps could not be cleared.
  stderr.write(CLEAR_LINE + `${stage}${count}${remaining}`.slice(0, (stderr.columns || 80) - 1));
  isProgressShown = true;
}

export function clearProgress(): void {
  if (isProgressShown) stderr.write(CLEAR_LINE);
  isProgressShown = false;
}

export function printNotice(message: string): void {
  clearProgress();
  console.error(escapeControls(message));
}

export function printResult(line: string): void {
  clearProgress();
  console.log(escapeControls(line));
}
