// The Spark example, on a local cluster of two workers. Optional: it needs Java, and `spark-submit` from pyspark.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@playwright/test';
import which from 'which';
import { writeDirectory, writeProducts } from '../support/directories.ts';

const COMMAND = path.resolve('bin/sightwords.js');
const SPARK_OPTIONS = [
  ...['--master', 'local-cluster[2,1,1024]'],
  ...['--conf', 'spark.ui.enabled=false', '--conf', 'spark.driver.host=127.0.0.1'],
];

const sortLines = (text: string) => text.split('\n').filter(Boolean).sort();

/** The ids of a process under `rootId` that runs `sightwords apply`, and of its executor. Empty if there is none. */
function findBusyWorker(rootId: number): number[] {
  const rows = sortLines(execFileSync('ps', ['-eww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }));
  const processes = rows.map((row) => {
    const [id, parentId] = row.trim().split(/\s+/).map(Number);
    return { id, parentId, row };
  });
  const listDescendants = (ancestorId: number) =>
    processes
      .filter(({ parentId }) => parentId === ancestorId)
      .flatMap((child) => [child, ...listDescendants(child.id)]);
  for (const executor of listDescendants(rootId).filter(({ row }) => row.includes('CoarseGrainedExecutorBackend'))) {
    const command = listDescendants(executor.id).find(({ row }) => row.includes(`${COMMAND} apply`));
    if (command) return [executor.id, command.id];
  }
  return [];
}

for (const killsWorker of [false, true]) {
  test(`Spark gives the lines of one process${killsWorker ? ', although a worker is killed' : ''}`, async () => {
    test.skip(!which.sync('spark-submit', { nothrow: true }), 'spark-submit is not on PATH: pip install pyspark');
    const { directory, products } = writeProducts({ count: 200 });
    const [model, outputDirectory] = ['model', 'predictions'].map((name) => test.info().outputPath(name));
    execFileSync(COMMAND, ['run', directory, '--recipe', 'classify', '--save-model', model]);
    const input = [...products.map((product) => path.join(directory, product.path)), '/absent.jpg'].join('\n');
    const expectedLines = sortLines(
      execFileSync(COMMAND, ['apply', model, '-'], { input, encoding: 'utf8', stdio: 'pipe' }),
    );
    expect(expectedLines).toHaveLength(201);

    const inputDirectory = writeDirectory('input', [['paths.txt', input]]);
    const exampleArguments = [model, inputDirectory, outputDirectory, '--partitions', '4', '--command', COMMAND];
    using spark = spawn(
      'spark-submit',
      [...SPARK_OPTIONS, path.resolve('examples/spark/apply.py'), ...exampleArguments],
      {
        cwd: test.info().outputPath(),
        env: { ...process.env, SPARK_LOCAL_IP: '127.0.0.1' },
      },
    );
    let log = '';
    for (const stream of [spark.stdout, spark.stderr]) stream.on('data', (chunk) => (log += chunk));
    const closed = once(spark, 'close');
    if (killsWorker) {
      let processIds: number[] = [];
      await expect
        .poll(() => (processIds = findBusyWorker(spark.pid!)), { intervals: [50], timeout: 300_000 })
        .toHaveLength(2);
      for (const processId of processIds) process.kill(processId, 'SIGKILL');
    }

    expect((await closed)[0], log).toBe(0);
    expect(/Lost executor/.test(log), log).toBe(killsWorker);
    const parts = globSync(`${outputDirectory}/part-*`).map((part) => readFileSync(part, 'utf8'));
    expect(sortLines(parts.join('\n'))).toEqual(expectedLines);
  });
}
