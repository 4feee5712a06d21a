// Records the reference tools' outputs for synthetic inputs, for the unit tests, which then need none of the tools.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { getClassIndices } from '../src/learn/learner.ts';
import { getColumn } from '../src/math/matrix.ts';
import { toMatrix } from '../src/math/vectors.ts';
import { type Patches, REFERENCE_INPUTS } from '../src/testing/reference-inputs.ts';
import { toGreyMatrix } from './comparisons/sift.ts';
import { writeLibsvmData } from './comparisons/svm.ts';
import { computeLibsvmObjective, callReference } from './reference.ts';

const getFixturePath = (name: string) => fileURLToPath(new URL(`../src/testing/fixtures/${name}`, import.meta.url));

function saveFixture(name: string, outputs: Record<string, unknown>): void {
  const roundNumber = (_: string, value: unknown) => (typeof value === 'number' ? Number(value.toPrecision(8)) : value);
  const lines = Object.entries(outputs).map(([key, value]) => `"${key}": ${JSON.stringify(value, roundNumber)}`);
  writeFileSync(getFixturePath(name), `{\n${lines.join(',\n')}\n}\n`);
}

export function recordFixtures(): void {
  const { denseImage, keypointImage, train, test, words } = REFERENCE_INPUTS;
  const tools = callReference('get_versions');
  saveFixture('sift.json', {
    tools,
    vlfeat: callReference<Patches[]>('compute_dense_sift', [toGreyMatrix(denseImage)], 8, 4)[0],
    opencv: callReference('compute_keypoint_sift', toGreyMatrix(keypointImage)),
  });

  const problem = [toMatrix(train.features), [...getClassIndices(train.targets)], toMatrix(test.features)];
  const file = writeLibsvmData(train.features, getColumn(train.targets, 0));
  saveFixture('learners.json', {
    tools,
    naiveBayes: callReference('predict_naive_bayes', ...problem),
    normalBayes: callReference('predict_normal_bayes', ...problem),
    linearSvm: [0.001, 0.1, 10].map((lambda) => ({
      lambda,
      optima: callReference('minimise_svm_objective', problem[0], train.targets, lambda),
    })),
    kernelSvm: [0.1, 10, 1000].flatMap((cost) =>
      [undefined, 0.1, 100].map((gamma) => ({ cost, gamma, objective: computeLibsvmObjective(file, cost, gamma) })),
    ),
  });
  callReference('write_vocabulary', getFixturePath('opencv-vocabulary.yml'), words);
}
