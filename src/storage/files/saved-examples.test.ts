// Files that each version really wrote. If one fails to open or to score as it did, so will the files that users hold.
import { openAsBlob } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { TERMS_COLUMN } from '../../dataset/annotations.ts';
import { range } from '../../math/arrays.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { fromDocuments } from '../documents.ts';
import { PackIndex } from '../pack.ts';
import { FORMAT_VERSION } from '../project.ts';
import { readSavedFile } from './saved-files.ts';

const getScores = ({ result }) => [...(result.scores?.data ?? result.similarities)];
const closeTo = (scores) => scores.map((score) => expect.closeTo(score, 3));

async function applyModel(model, dataset) {
  const request = { projectId: 'example', dataset, models: [model], annotations: new Map() };
  return (await createTestPlatform().engine.apply(request, { readImages: (paths) => dataset.files.read(paths) }))[0];
}

describe.each(range(FORMAT_VERSION).map((index) => index + 1))('version %i', (version) => {
  const readFixture = async (extension) =>
    readSavedFile({ file: await openAsBlob(new URL(`fixtures/version-${version}.${extension}`, import.meta.url)) });
  async function openProject() {
    const { documents, packs } = await readFixture('sightwords');
    return fromDocuments('example', documents, (id) => new PackIndex(packs.get(id)));
  }

  test('a project opens with its table, annotations, ground truth and numbered runs', async () => {
    const { dataset, annotations, groundTruths, runs } = await openProject();
    expect(dataset.records[1]).toMatchObject({ id: '486.png', images: ['486.png'], label: 'upright' });
    expect(dataset.tables[0].rows).toHaveLength(32);
    const { relevance, audits } = annotations.get(dataset.id).get(TERMS_COLUMN);
    expect([relevance.get('red').get('485.png'), audits.get('__proto__').get('490.png')]).toEqual([true, false]);
    expect(annotations.get(dataset.id).get(dataset.labelColumn).labels.get('486.png')).toBe('slanted');
    expect(groundTruths.get(dataset.id).values.get('485.png')).toEqual(['red']);
    expect(runs.map(({ number }) => number)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  });

  test('its models score its images as they did', async () => {
    for (const run of (await openProject()).runs) {
      const applied = await applyModel(run.model, run.dataset);
      // A run scores its training images out of sample, or not at all.
      const width = getScores(run).length / run.records.length;
      const getUntrained = (scored) =>
        getScores(scored).filter((_, index) => run.splits[Math.floor(index / width)] !== 'train');
      expect(getUntrained(run).length, run.model.recipe.id).toBeGreaterThan(0);
      expect(getUntrained(applied), run.model.recipe.id).toEqual(closeTo(getUntrained(run)));
    }
  });

  test('a model file scores other images as it did', async () => {
    const run = (await openProject()).runs.at(-1);
    const [model] = (await readFixture('sightwords-model')).models;
    expect(getScores(await applyModel(model, run.dataset))).toEqual(closeTo(getScores(run)));
  });
});
