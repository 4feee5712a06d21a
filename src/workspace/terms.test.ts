import { beforeAll, describe, expect, test } from 'vitest';
import { NO_ANNOTATIONS, TERMS_COLUMN } from '../dataset/annotations.ts';
import { findIndices, range } from '../math/arrays.ts';
import { createZeroMatrix } from '../math/matrix.ts';
import { PRESETS } from '../pipeline/presets.ts';
import { createTestPlatform } from '../testing/platform.ts';
import { createStripeDirectory } from '../testing/workspace.ts';
import { getAnnotations } from './annotating.ts';
import { createRelevanceLookup, findTrainedRows, getHeldOutScores, rankRecords } from './metrics/rankings.ts';
import { withTerms } from './recipes.ts';
import { evaluateTermRankings, getSynonyms, selectHeldOutRankings, withSynonyms } from './terms.ts';
import { openWorkspace } from './workspace.ts';

function createRun(relevanceByValue = {}, duplicates = []) {
  const relevance = new Map(
    Object.entries(relevanceByValue).map(([value, byId]) => [value, new Map(Object.entries(byId))]),
  );
  return {
    records: ['a', 'b', 'c', 'd', 'e'].map((id) => ({ id, images: [id], cells: [] })),
    dataset: { columns: [] },
    model: { targets: [{ column: TERMS_COLUMN, values: ['red', 'black', 'quilted'] }] },
    annotations: new Map([[TERMS_COLUMN, { relevance, labels: new Map() }]]),
    duplicates,
    result: { job: 'attributes', ranked: range(5), scores: createZeroMatrix(5, 3), weakLabels: createZeroMatrix(5, 3) },
  };
}

describe('ground truth', () => {
  const values = new Map([
    ['a', ['Red']],
    ['b', ['black', 'gold']],
  ]);
  const lookUp = (output) =>
    [0, 1, 2].map(
      createRelevanceLookup(createRun(), output, { annotations: NO_ANNOTATIONS, groundTruth: { values } }).isRelevant,
    );

  test('matches in any letter case, and says nothing of unlisted images', () => {
    expect(lookUp(0)).toEqual([true, false, undefined]);
  });

  test('says nothing of a term that it never names', () => {
    expect(lookUp(2)).toEqual([undefined, undefined, undefined]);
  });
});

describe('findTrainedRows', () => {
  test('includes the positives of another term, but not its negatives', () => {
    expect(findTrainedRows(createRun({ black: { a: true, b: false } }), 0)).toEqual(new Set([0]));
  });

  test('and their near-duplicates have no held-out score in a run without out-of-fold scores', () => {
    const duplicates = [
      [0, 2],
      [3, 4],
    ];
    const run = createRun({ red: { c: false } }, duplicates);
    expect(findIndices(getHeldOutScores(run, 0), Number.isNaN)).toEqual([0, 2]);
    // The text of the fourth record names the term.
    run.result.weakLabels.data[3 * 3] = 1;
    expect(findIndices(getHeldOutScores(run, 0), Number.isNaN)).toEqual([0, 2, 3, 4]);
  });
});

test('withSynonyms replaces the synonyms of one term, in any letter case', () => {
  const { recipe } = PRESETS.attributes;
  const edited = withSynonyms(recipe, 'Red', ['rouge']);
  expect([getSynonyms(edited, 'red'), getSynonyms(edited, 'blue')]).toEqual([['rouge'], getSynonyms(recipe, 'blue')]);
});

describe('reviewing a term', () => {
  let workspace;
  let run;
  beforeAll(async () => {
    workspace = await openWorkspace(createTestPlatform(), createStripeDirectory());
    run = await workspace.runRecipe(withTerms(PRESETS.attributes.recipe, ['red', 'blue']));
  });
  const getSources = () => ({ annotations: getAnnotations(workspace.getProject(), run.dataset) });
  const selectRankings = (selected) =>
    selectHeldOutRankings(workspace.getProject().runs, { run: selected, output: 0, order: rankRecords(selected, 0) });
  function annotateAsRed(rows, isRelevant = true) {
    const recordIds = rows.map((row) => run.records[row].id);
    workspace.setRelevance(run.dataset, { column: TERMS_COLUMN, value: 'red', recordIds, isRelevant });
  }

  test('an average precision needs the top ranks annotated, and after retraining both curves rank the same records out of fold', async () => {
    const order = rankRecords(run, 0);
    annotateAsRed(order.slice(0, 3));
    expect(evaluateTermRankings(selectRankings(run).rankings, getSources())).toMatchObject({
      annotatedCount: 3,
      averagePrecisions: [],
    });
    annotateAsRed(order.slice(0, 10));
    expect(evaluateTermRankings(selectRankings(run).rankings, getSources()).averagePrecisions).toEqual([]);
    annotateAsRed(order.slice(-1), false);
    expect(evaluateTermRankings(selectRankings(run).rankings, getSources()).averagePrecisions).toEqual([1]);

    const retrained = await workspace.retrain(run);
    const { rankings } = selectRankings(retrained);
    expect(rankings[1].run).toBe(run);
    expect(new Set(rankings[1].order)).toEqual(new Set(rankings[0].order));
    expect(evaluateTermRankings(rankings, getSources()).annotatedCount).toBe(11);
    const heldOutScores = getHeldOutScores(retrained, 0);
    expect(rankings[0].order).toEqual(rankings[0].order.toSorted((a, b) => heldOutScores[b] - heldOutScores[a]));
    expect(order.slice(0, 10).filter((row) => heldOutScores[row] === retrained.result.scores.data[2 * row])).toEqual(
      [],
    );
  });
});
