// The command's entry point, which turns every outcome into an exit code.
import { CommanderError } from '@commander-js/extra-typings';
import { OptionError } from '../library/option-error.ts';
import { getErrorMessage } from '../workspace/tasks.ts';
import { createProgram } from './program.ts';
import { clearProgress, printNotice } from './terminal.ts';

const [SUCCESS, FAILURE, INVALID_USAGE] = [0, 1, 2];

function reportError(error: unknown): number {
  // The parser has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === SUCCESS ? SUCCESS : INVALID_USAGE;
  printNotice(getErrorMessage(error));
  return error instanceof OptionError ? INVALID_USAGE : FAILURE;
}

// A reader such as `head` may close the pipe early, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  clearProgress();
  process.exit(error.code === 'EPIPE' ? SUCCESS : reportError(error));
});

function exitWhenFlushed(exitCode: number): void {
  clearProgress();
  // After a failure, workers and standard input may still be busy.
  process.stdout.write('', () => process.stderr.write('', () => process.exit(exitCode)));
}

void createProgram()
  .parseAsync()
  .then(() => SUCCESS, reportError)
  .then(exitWhenFlushed);
