// The built command, as a process.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { openFile, saveFromMenu } from './projects/steps.ts';
import { downloadResults, runDirectory } from './support/app.ts';
import { chooseDirectory, writeDirectory, writeProducts } from './support/directories.ts';
import { expect, test } from './support/test.ts';

const COMMAND = path.resolve('bin/sightwords.js');

function runCommand(args: string[], { input = '', exitCode = 0 } = {}) {
  const cwd = test.info().outputPath();
  mkdirSync(cwd, { recursive: true });
  // Playwright sets FORCE_COLOR, of which Node warns if NO_COLOR is set too.
  const env = { ...process.env, FORCE_COLOR: undefined, SIGHTWORDS_MODELS: 'models' };
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args], {
    cwd,
    env,
    input,
    encoding: 'utf8',
  });
  expect(status, stderr).toBe(exitCode);
  return { stdout, stderr };
}

const getErrorOutput = (exitCode: number, ...args: string[]) => runCommand(args, { exitCode }).stderr;
const parseLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const getLabels = (predictions) => Object.fromEntries(predictions.map(({ path, label }) => [path, label]));

test('the command serves only the site and the models, and explains a port that is in use', async () => {
  const models = writeDirectory('models', [
    ['dinov2-small/model.safetensors', 'weights'],
    ['dinov2-small/other', 'other'],
  ]);
  const env = { ...process.env, SIGHTWORDS_MODELS: models };
  using server = spawn(process.execPath, [COMMAND, '--no-open', '--port', '0'], { env });
  const [url, port] = /http:\/\/127\.0\.0\.1:(\d+)\//.exec(String(await once(server.stdout, 'data')))!;
  expect(await (await fetch(`${url}?recipe=classify`)).text()).toContain('<title>Sightwords');
  expect(await (await fetch(`${url}models/dinov2-small/model.safetensors`)).text()).toBe('weights');
  for (const name of ['..%2fpackage.json', 'models/dinov2-small/other', 'models/siglip-base/model.safetensors'])
    expect((await fetch(url + name)).status).toBe(404);
  expect(getErrorOutput(1, '--no-open', '--port', port)).toContain(`Port ${port} is in use`);
});

test('the command explains invalid usage and failures, with an exit code for each', () => {
  writeProducts({ count: 4 });
  expect(getErrorOutput(2, '--port', 'eighty')).toContain('--port needs a number');
  expect(getErrorOutput(2, '--host', 'x')).toContain('Usage: sightwords');
  expect(getErrorOutput(2, 'rnu')).toContain("unknown command 'rnu'");
  expect(getErrorOutput(2, 'apply', 'model', '-', '--shard', '0/2')).toContain('I from 1 to N');
  expect(getErrorOutput(2, 'run', 'products', '--out', 'products/descr_bags_round_500.txt')).toContain('input files');
  expect(getErrorOutput(1, 'run', 'absent')).toBe('absent does not exist.\n');
  expect(getErrorOutput(1, 'run', 'products', '--pretrained', 'dinov2-small')).toContain('sightwords download');
});

test('a model from the page sorts and streams in the command, whose project opens in the page', async ({ page }) => {
  const { directory: others, products } = writeProducts({ name: 'others', count: 12, seed: 2 });
  await runDirectory(page, writeProducts({ count: 40 }).directory, 'classify');
  const model = await saveFromMenu(page, 'model');
  await chooseDirectory(page, others, 'Apply to another folder');
  const expectedLabels = getLabels((await downloadResults(page)).predictions);

  const { stdout, stderr } = runCommand(['apply', model, 'others']);
  expect(getLabels(parseLines(stdout))).toEqual(expectedLabels);
  expect(stderr).toBe('');

  const records = products.map(({ path, text }) => JSON.stringify({ path: `others/${path}`, text }));
  const input = [...records, 'absent.jpg', '{"path": 1'].join('\r\n');
  const shards = ['1/2', '2/2'].map((shard) =>
    parseLines(runCommand(['apply', model, '-', '--shard', shard], { input }).stdout),
  );
  expect(shards.every(({ length }) => length > 0)).toBe(true);
  expect(shards.flat()).toHaveLength(14);
  expect(shards.flat()).toEqual(
    expect.arrayContaining([
      ...parseLines(stdout).map((line) => ({ ...line, path: `others/${line.path}` })),
      { path: 'absent.jpg', reason: expect.stringContaining('ENOENT') },
      { path: '{"path": 1', reason: expect.stringContaining('not valid JSON') },
    ]),
  );

  // Each line is answered before the input ends.
  using child = spawn(process.execPath, [COMMAND, 'apply', model, '-'], { cwd: others });
  child.stdin.write(`${products[0].path}\n`);
  expect(JSON.parse(String(await once(createInterface(child.stdout), 'line'))).label).toBe(products[0].label);

  runCommand(['sort', 'others', '--model', model, '--out', 'sorted']);
  const roundPaths = Object.keys(expectedLabels).filter((name) => expectedLabels[name] === 'round');
  expect(readdirSync(test.info().outputPath('sorted/round')).sort()).toEqual(roundPaths.sort());

  const results = JSON.parse(
    runCommand(['run', 'products', '--recipe', 'classify', '--save-project', 'a.sightwords']).stdout,
  );
  await page.goto('./');
  await openFile(page, test.info().outputPath('a.sightwords'));
  expect(await downloadResults(page)).toEqual(results);
});

test('fill writes a copy of the sheet, and its model fills the next one', () => {
  for (const [name, count, givenCount] of [
    ['week-1', 80, 70],
    ['week-2', 10, 0],
  ] as const) {
    const { products } = writeProducts({ name, count, seed: count });
    const rows = products.map(({ path, colour }, index) => `${path};${index < givenCount ? colour : ''}`);
    writeDirectory(name, [['sheet.csv', ['photo;colour', ...rows].join('\n')]]);
  }
  const { stdout } = runCommand(['fill', 'week-1', '--columns', 'colour', '--out', '1.csv', '--save-model', 'model']);
  expect(stdout).toMatch(/^colour: \d+ of 10 gaps filled, estimated precision/);
  runCommand(['fill', 'week-2', '--model', 'model', '--precision', '0.8', '--no-source-columns', '--out', '2.csv']);
  expect(readFileSync(test.info().outputPath('2.csv'), 'utf8')).toMatch(
    /^photo;colour\n.*_496\.jpg;black\n.*_497\.jpg;brown\n/,
  );
});

test('the command tells an older Node to upgrade, in one sentence', () => {
  const mockVersion = `data:text/javascript,Object.defineProperty(process.versions, 'node', { value: '24.1.0' })`;
  const { status, stderr } = spawnSync(process.execPath, ['--import', mockVersion, COMMAND, '--help'], {
    encoding: 'utf8',
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^Sightwords needs Node 26 or later and this is Node 24\.1\.0.*\n$/);
});
