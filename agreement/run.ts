// Prints the agreement table. Name comparisons to run only those, or pass `record` to regenerate the unit tests' fixtures.
import { startMath } from '../src/testing/start-math.ts';
import { compareNaiveBayes, compareNormalBayes } from './comparisons/bayes.ts';
import { comparePretrainedModels, compareWebGpu, recordPretrainedFixtures } from './comparisons/pretrained.ts';
import { compareDenseSift, compareKeypointSift } from './comparisons/sift.ts';
import { compareStatistics } from './comparisons/statistics.ts';
import { compareKernelSvm, compareLinearSvm } from './comparisons/svm.ts';
import { compareVocabularies } from './comparisons/vocabulary.ts';
import type { ComparisonResult } from './result.ts';
import { recordFixtures } from './record.ts';
import { callReference } from './reference.ts';

const COMPARISONS = new Map<string, () => Iterable<ComparisonResult> | AsyncIterable<ComparisonResult>>([
  ['dense-sift', compareDenseSift],
  ['keypoint-sift', compareKeypointSift],
  ['vocabulary', compareVocabularies],
  ['naive-bayes', compareNaiveBayes],
  ['kernel-svm', compareKernelSvm],
  ['linear-svm', compareLinearSvm],
  ['normal-bayes', compareNormalBayes],
  ['statistics', compareStatistics],
  ['pretrained', comparePretrainedModels],
  ['webgpu', compareWebGpu],
]);

const printRow = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

async function printTable(names: readonly string[]): Promise<void> {
  const comparisons = names.map((name) => {
    const comparison = COMPARISONS.get(name);
    if (!comparison)
      throw new Error(`Unknown comparison "${name}". Choose from ${[...COMPARISONS.keys()].join(', ')}.`);
    return comparison;
  });
  const versions = Object.entries(callReference<Record<string, string>>('get_versions'));
  console.log(`${versions.map((pair) => pair.join(' ')).join(', ')}\n`);
  printRow('Subject', 'Reference', 'Measured', 'Required', 'Passed');
  printRow('---', '---', '---', '---', '---');
  for (const comparison of comparisons) {
    for await (const { subject, tool, measured, required, passed } of comparison()) {
      printRow(subject, tool, measured, required, passed ? 'yes' : '**no**');
      if (!passed) process.exitCode = 1;
    }
  }
}

const requestedNames = process.argv.slice(2);
try {
  await startMath();
  if (requestedNames[0] === 'record') recordFixtures();
  else if (requestedNames[0] === 'record-pretrained') recordPretrainedFixtures();
  else await printTable(requestedNames.length > 0 ? requestedNames : [...COMPARISONS.keys()]);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
