// The app beside the native stack, in alternating pairs, with the quality of each.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { requireSharedData } from '../../src/testing/shared-data.ts';
import { installTools } from '../../agreement/tools/install.ts';
import { computeAveragePrecision } from '../../src/evaluate/ranking.ts';
import { mean, sum } from '../../src/math/arrays.ts';
import { median } from 'es-toolkit';
import { printRow, formatSeconds, formatStages } from './report.ts';
import { getLongestTask, downloadResults, timeRun, type Results, type TabOptions, withTab } from './tab.ts';

/** Odd, so that the median ratio is that of one pair. */
const PAIR_COUNT = 3;
const JOBS = [
  { recipe: 'scenes-bow', native: 'scenes-bow', data: 'scenes15' },
  { recipe: 'bags-bayes', native: 'bags-bayes', data: 'bags' },
  { recipe: 'colour-svm', native: 'colour-svm', data: 'bags' },
  { recipe: 'classify', native: 'scenes-bow', data: 'scenes15' },
];

/** A file's class is in its path. */
function formatQuality({ predictions, rankings = {} }: Results): string {
  if (predictions)
    return `${(100 * mean(predictions.map(({ path, label }) => Number(path.split(/[/_]/).includes(label))))).toFixed(1)}%`;
  const rows = new Set(readFileSync(requireSharedData('bag-colours.csv'), 'utf8').split(/\r?\n/));
  const precisions = Object.keys(rankings).map((term) =>
    computeAveragePrecision(rankings[term].map(({ path }) => rows.has(`${path},${term}`))),
  );
  return `mAP ${mean(precisions).toFixed(2)}`;
}

function runNative(recipe: string, data: string) {
  const { python, env } = installTools();
  const script = fileURLToPath(new URL('native.py', import.meta.url));
  // A BLAS kernel pinned in the environment would slow the native side.
  const unpinnedEnvironment = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('OPENBLAS_')));
  const results = JSON.parse(
    execFileSync(python, [script, recipe, requireSharedData(data)], {
      env: unpinnedEnvironment,
      encoding: 'utf8',
      maxBuffer: 1e8,
    }),
  ) as Results;
  return { time: sum(results.timings.map((stage) => stage.seconds)), results };
}

function runApp(recipe: string, data: string, options: TabOptions = {}) {
  return withTab({ ...options, query: { recipe } }, async ({ page, getPeakMegabytes }) => ({
    time: await timeRun(page, requireSharedData(data)),
    longestTaskMs: await getLongestTask(page),
    megabytes: getPeakMegabytes(),
    results: await downloadResults(page),
  }));
}

export async function benchmarkCourse(): Promise<void> {
  for (const { recipe, native, data } of JOBS) {
    const pairs = [];
    while (pairs.length < PAIR_COUNT) pairs.push([runNative(native, data), await runApp(recipe, data)] as const);
    const ratios = pairs.map(([nativeRun, appRun]) => nativeRun.time / appRun.time);
    const [nativeRun, appRun] = pairs[ratios.indexOf(median(ratios))];
    printRow(
      `${recipe}, native ${native}`,
      formatSeconds(nativeRun.time),
      formatQuality(nativeRun.results),
      formatStages(nativeRun.results.timings),
    );
    printRow(
      recipe,
      formatSeconds(appRun.time),
      formatQuality(appRun.results),
      formatStages(appRun.results.timings),
      `${median(ratios).toFixed(2)} times native`,
      `longest task ${appRun.longestTaskMs} ms`,
    );
  }
}

export async function benchmarkBuilds(): Promise<void> {
  for (const { recipe, data } of JOBS) {
    for (const [name, options] of [
      ['plain SIMD', { isPlainSimd: true }],
      ['1 worker', { workerCount: 1 }],
    ] as const) {
      const { time, results } = await runApp(recipe, data, options);
      printRow(`${recipe}, ${name}`, formatSeconds(time), formatQuality(results));
    }
  }
}

export async function benchmarkBest(): Promise<void> {
  await withTab({ query: { recipe: 'classify-best' } }, async ({ page, getPeakMegabytes }) =>
    printRow(
      'classify-best, the bags',
      formatSeconds(await timeRun(page, requireSharedData('bags'))),
      `${getPeakMegabytes()} MB`,
    ),
  );
  const { time, results, megabytes } = await runApp('classify-best', 'scenes15');
  printRow(
    'classify-best, the scenes',
    formatSeconds(time),
    formatQuality(results),
    `${megabytes} MB`,
    formatStages(results.timings),
  );
}
