import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const DATA_DIRECTORY = process.env.SIGHTWORDS_DATA ?? fileURLToPath(new URL('../../../shared/data', import.meta.url));

const formatMissingMessage = (name: string) =>
  `Dataset "${name}" not found in ${DATA_DIRECTORY}: set SIGHTWORDS_DATA to its parent directory.`;

/** Returns the path of a public dataset. If it is missing, logs a warning and returns `undefined`. */
export function findSharedData(name: string): string | undefined {
  const path = `${DATA_DIRECTORY}/${name}`;
  if (existsSync(path)) return path;
  console.warn(`${formatMissingMessage(name)} Skipping the tests that need it.`);
  return undefined;
}

/** Returns the path of a public dataset, and throws if it is missing. */
export function requireSharedData(name: string): string {
  const path = `${DATA_DIRECTORY}/${name}`;
  if (!existsSync(path)) throw new Error(formatMissingMessage(name));
  return path;
}
