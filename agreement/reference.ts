// Calls the reference tools.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installTools } from './tools/install.ts';

const SCRIPT = fileURLToPath(new URL('reference.py', import.meta.url));
const { python, env } = installTools();
const temporaryDirectory = mkdtempSync(join(tmpdir(), 'sightwords-agreement-'));
process.on('exit', () => rmSync(temporaryDirectory, { recursive: true }));
let fileCount = 0;

/** Returns the path of a new file, which is deleted when the process exits. */
export function writeTemporaryFile(extension: string, parts: Iterable<string | ArrayBufferView> = []): string {
  const path = join(temporaryDirectory, `${fileCount++}.${extension}`);
  const toBuffer = (part: string | ArrayBufferView) =>
    typeof part === 'string' ? Buffer.from(part) : Buffer.from(part.buffer, part.byteOffset, part.byteLength);
  writeFileSync(path, Buffer.concat(Array.from(parts, toBuffer)));
  return path;
}

function storeMatrices(_: string, value: unknown): unknown {
  if (!(value instanceof Object && 'data' in value && ArrayBuffer.isView(value.data))) return value;
  const { data, ...shape } = value;
  return {
    ...shape,
    file: writeTemporaryFile('bin', [data]),
    type: data instanceof Float32Array ? 'float32' : 'uint8',
  };
}

/** Calls a function of reference.py. Matrices of floats or bytes arrive there as NumPy arrays. */
export function callReference<Result>(name: string, ...args: unknown[]): Result {
  const input = JSON.stringify([name, ...args], storeMatrices);
  return JSON.parse(execFileSync(python, [SCRIPT], { env, input, encoding: 'utf8', maxBuffer: Infinity })) as Result;
}

/** The dual objective that `svm-train` reaches. Without a gamma the kernel is linear. */
export function computeLibsvmObjective(dataFile: string, cost: number, gamma?: number): number {
  const kernel = gamma === undefined ? ['-t', '0'] : ['-g', String(gamma)];
  const log = execFileSync('svm-train', [...kernel, '-c', String(cost), dataFile, writeTemporaryFile('model')], {
    stdio: 'pipe',
  });
  return Number(/obj = ([^,]+)/.exec(log.toString())?.[1]);
}

/** `svm-predict -b 1`: each line's label, and the probability in its first column. */
export function predictWithLibsvm(dataFile: string, modelFile: string): { label: number; probability: number }[] {
  const output = writeTemporaryFile('txt');
  execFileSync('svm-predict', ['-q', '-b', '1', dataFile, modelFile, output]);
  const lines = readFileSync(output, 'utf8').trim().split('\n').slice(1);
  return lines.map((line) => line.split(' ').map(Number)).map(([label, probability]) => ({ label, probability }));
}
