// The package, installed outside the checkout as a user would.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, globSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import sirv from 'sirv';
import { getButton, downloadResults } from '../support/app.ts';
import { writeProducts } from '../support/directories.ts';
import { expect, test } from '../support/test.ts';

// `npm run --silent` would pass on its log level, and hide the warnings.
const env = { ...process.env, npm_config_loglevel: 'warn', npm_config_audit: 'false', npm_config_fund: 'false' };

/** Returns the output of `command`, which must succeed without a warning. */
function runCommand(command: string, cwd = '.'): string {
  const { status, stdout, stderr } = spawnSync(command, { cwd, env, shell: true, encoding: 'utf8' });
  expect(status, stderr).toBe(0);
  expect(stdout + stderr).not.toMatch(/\bwarn(ing)?\b|ExperimentalWarning|DeprecationWarning/i);
  return stdout.trim();
}

/** Requests go to the test's own server at `url`, not to the one that the other tests use. */
function removeRequests(pageErrors: string[], url: string): void {
  pageErrors.splice(0, pageErrors.length, ...pageErrors.filter((error) => !error.startsWith(`Request to ${url}`)));
}

const createTemporaryDirectory = () => mkdtempDisposableSync(path.join(tmpdir(), 'sightwords-'));

for (const command of ['npm install', 'npm ci']) {
  test(`${command} builds a clone without a warning`, () => {
    using directory = createTemporaryDirectory();
    runCommand(`git -c advice.detachedHead=false clone --quiet --no-local . "${directory.path}"`);
    runCommand(command, directory.path);
    expect(existsSync(path.join(directory.path, 'dist/index.html'))).toBe(true);
    expect(runCommand('node bin/sightwords.js --help', directory.path)).toContain('Usage: sightwords');
  });
}

const PACKAGE_SOURCES = {
  'npm pack': (directory: string) => {
    runCommand(`npm pack --ignore-scripts --pack-destination "${directory}"`);
    return `./${globSync('*.tgz', { cwd: directory })[0]}`;
  },
  // What is committed, built by the package's own `postprepare`.
  'a git URL': () => `git+${pathToFileURL('.').href}#${runCommand('git rev-parse HEAD')}`,
};

for (const [name, createSpecifier] of Object.entries(PACKAGE_SOURCES)) {
  test(`${name} installs without a warning, and the command runs the sample`, async ({ page, pageErrors }) => {
    using directory = createTemporaryDirectory();
    const cwd = directory.path;
    writeFileSync(path.join(cwd, 'package.json'), '{}');
    runCommand(`npm install "${createSpecifier(cwd)}"`, cwd);
    expect(existsSync(path.join(cwd, 'node_modules/vite'))).toBe(false);
    const photos = writeProducts().directory;
    runCommand(`npx --no sightwords run "${photos}" --recipe classify --out results.json --save-model model`, cwd);
    expect(runCommand(`npx --no sightwords apply model "${photos}"`, cwd).split('\n')).toHaveLength(80);

    using server = spawn(path.join(cwd, 'node_modules/.bin/sightwords'), ['--port', '0', '--no-open'], { cwd });
    const [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(String(await once(server.stdout, 'data')))!;
    await page.goto(url);
    await getButton(page, 'Try the sample').click();
    const { predictions, rankings } = await downloadResults(page);
    expect(predictions.length).toBeGreaterThan(100);
    expect(rankings.red.length).toBeGreaterThan(100);
    removeRequests(pageErrors, url);
  });
}

test('the examples run from the packed tarball, and agree with its declarations', async ({ page, pageErrors }) => {
  using directory = createTemporaryDirectory();
  const cwd = directory.path;
  const runTool = (name: string, args: string) =>
    runCommand(`"${path.resolve('node_modules/.bin', name)}" ${args}`, cwd);
  writeFileSync(path.join(cwd, 'package.json'), '{ "type": "module" }');
  runCommand(`npm install "${PACKAGE_SOURCES['npm pack'](cwd)}"`, cwd);
  cpSync(path.join(cwd, 'node_modules/sightwords/examples'), cwd, { recursive: true });
  const { directory: photos, products } = writeProducts();

  const output = runCommand(`node node/classify.js "${photos}" "${photos}/${products[1].path}" absent.jpg`, cwd);
  expect(output).toMatch(/^Accuracy: (1|0\.9).*\n.*: round\nabsent\.jpg: The file could not be read/);

  const typeOptions = `--strict --module nodenext --typeRoots "${path.resolve('node_modules/@types')}" --types node`;
  runTool('tsc', `--noEmit --allowJs --checkJs ${typeOptions} node/classify.js browser/main.js`);

  // The workers' code is one large chunk, of which Vite would warn.
  runTool('vite', 'build browser --logLevel error');
  await using server = createServer(sirv(path.join(cwd, 'browser/dist')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  await page.goto(url);
  await page.getByLabel('A folder of class folders').setInputFiles(photos);
  await expect(page.getByRole('status')).toHaveText(/^Accuracy: (1|0\.9)/, { timeout: 150_000 });
  server.closeAllConnections();
  removeRequests(pageErrors, url);
});
