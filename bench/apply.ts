// npm run bench:apply [-- IMAGE_COUNT]: streams the bags through the built `sightwords apply`. Linux only.
import { execFileSync, spawn } from 'node:child_process';
import { globSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { formatInteger } from '../src/dataset/limits.ts';
import { requireSharedData } from '../src/testing/shared-data.ts';
import { formatSeconds, printRow } from './speed/report.ts';

const COMMAND = 'bin/sightwords.js';
const PROJECTED_IMAGE_COUNT = 10_000_000;

const imageCount = Number(process.argv[2] ?? 100_000);
const dataDirectory = requireSharedData('bags');
const imagePaths = globSync(join(dataDirectory, '*.jpg')).sort();
const directory = mkdtempSync(join(tmpdir(), 'sightwords-'));
process.on('exit', () => rmSync(directory, { recursive: true }));
const modelPath = join(directory, 'bags.sightwords-model');
const trainingOptions = ['--recipe', 'classify', '--save-model', modelPath, '--out', join(directory, 'results.json')];
execFileSync(process.execPath, [COMMAND, 'run', dataDirectory, ...trainingOptions]);

/** The images repeat, but `apply` keeps nothing from one batch to the next. */
function* generateLines(): Generator<string> {
  for (let index = 0; index < imageCount; index++) yield `${imagePaths[index % imagePaths.length]}\n`;
}

const startTime = performance.now();
const child = spawn(process.execPath, [COMMAND, 'apply', modelPath, '-'], { stdio: ['pipe', 'pipe', 'inherit'] });
Readable.from(generateLines()).pipe(child.stdin, { end: false });
let [predictionCount, peakKilobytes] = [0, NaN];
for await (const line of createInterface({ input: child.stdout })) {
  if (!line.includes('"label"')) throw new Error(`Expected a prediction, got ${line}`);
  if (++predictionCount < imageCount) continue;
  // The process stays alive until its input ends.
  peakKilobytes = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]);
  child.stdin.end();
}
if (predictionCount !== imageCount) throw new Error(`Expected ${imageCount} predictions, got ${predictionCount}.`);

const seconds = (performance.now() - startTime) / 1000;
const rate = imageCount / seconds;
const hours = PROJECTED_IMAGE_COUNT / rate / 3600;
console.log(`${availableParallelism()} cores of ${cpus()[0].model}`);
printRow(
  formatInteger(imageCount),
  formatSeconds(seconds),
  Math.round(rate),
  `${Math.round((peakKilobytes * 1024) / 1e6)} MB`,
  `${hours.toFixed(1)} hours`,
);
