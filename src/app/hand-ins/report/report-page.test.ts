import { beforeAll, expect, test, vi } from 'vitest';
import { TERMS_COLUMN } from '../../../dataset/annotations.ts';
import { getProvenance } from '../../../formats/provenance.ts';
import { PRESETS } from '../../../pipeline/presets.ts';
import { createTestPlatform } from '../../../testing/platform.ts';
import { createStripeDirectory, drawStripeFile } from '../../../testing/workspace.ts';
import { withTerms } from '../../../workspace/recipes.ts';
import { openWorkspace } from '../../../workspace/workspace.ts';
import { renderReport } from './report-page.tsx';

// The module reads `location` as it loads.
vi.mock('../../state/route.ts', () => ({}));

let workspace;
beforeAll(async () => {
  workspace = await openWorkspace(createTestPlatform(), createStripeDirectory());
});

async function readReportText(run) {
  const content = { ...(await workspace.collectReportData(run)), imageUrls: new Map() };
  const html = renderReport(content, { author: '', observations: '' }, []);
  return html.replaceAll(/(<[^>]*>)+/g, ' ');
}

test('the report says that test labels were edited, and only then', async () => {
  const recipe = { ...PRESETS.classify.recipe, features: [{ kind: 'colour' }] };
  const run = await workspace.runRecipe(recipe);
  expect(await readReportText(run)).not.toContain('by hand');
  const { id, label } = run.records.find(({ split }) => split === 'test');
  workspace.setLabels(run.dataset, [[id, label === 'vertical' ? 'horizontal' : 'vertical']]);
  expect(await readReportText(await workspace.retrain(run))).toContain('1 test label changed or removed by hand');
});

test('the report gives trained annotations, tuning and hashes, also for an applied model', async () => {
  const first = await workspace.runRecipe(withTerms(PRESETS['colour-svm'].recipe, ['red', 'blue']));
  const recordIds = first.records.slice(0, 3).map(({ id }) => id);
  workspace.setRelevance(first.dataset, { column: TERMS_COLUMN, value: 'red', recordIds, isRelevant: true });
  const run = await workspace.retrain(first);
  const [applied] = await workspace.applyModels([run.model], [drawStripeFile('shoes/1.png', 99, true, 'red')]);
  const [{ cost, gamma }] = run.model.targets[0].classifier.model.machines;
  const choice = `red C ${cost}, gamma ${gamma}`;
  for (const reported of [run, applied]) {
    const text = await readReportText(reported);
    const { dataHash, recipeHash } = getProvenance(reported);
    const hashes = `Data hash ${dataHash} Recipe hash ${recipeHash}`;
    const rule = run.result.tunings[0].rule;
    for (const expected of ['trained on 3 marks', 'Precision@20 ', 'Training folder stripes', choice, rule, hashes])
      expect(text).toContain(expected);
  }
  expect(await readReportText({ ...applied, sourceRunId: undefined })).toContain(choice);
});
