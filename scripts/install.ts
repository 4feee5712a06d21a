// Installs the dependencies unless they match the lock file. It runs before they exist, so it imports only from Node.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';

interface Manifest {
  readonly version: string;
  readonly dependencies?: Record<string, string>;
  readonly devDependencies?: Record<string, string>;
}

const readJson = <Value>(path: string) => JSON.parse(readFileSync(path, 'utf8')) as Value;

const { packages } = readJson<{ packages: Record<string, Manifest> }>('package-lock.json');
const names = Object.keys({ ...packages[''].dependencies, ...packages[''].devDependencies });
const isInstalled = (directory: string) =>
  existsSync(`${directory}/package.json`) &&
  readJson<Manifest>(`${directory}/package.json`).version === packages[directory].version;
// A linked directory belongs to another checkout, and `npm ci` would empty it.
const isLinked = lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink();

if (!isLinked && !names.every((name) => isInstalled(`node_modules/${name}`))) {
  // No dependency needs an install script, and the caller builds afterwards.
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit' });
}
