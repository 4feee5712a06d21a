// The results.json that each version really wrote for the first three runs of its example project.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { RESULTS_VERSION } from '../formats/results.ts';
import { range } from '../math/arrays.ts';
import { createTestPlatform } from '../testing/platform.ts';
import { createRecipeRequest } from './recipe-request.ts';
import { openInput } from './session.ts';

const readFixture = (name) => readFileSync(new URL(`../storage/files/fixtures/${name}`, import.meta.url));

describe.each(range(RESULTS_VERSION).map((index) => index + 1))('results.json version %i', (version) => {
  const saved = JSON.parse(readFixture(`version-${version}.results.json`).toString());

  test('each of its recipes can be run again', async () => {
    expect([saved.version, saved.recipes.length]).toEqual([version, 3]);
    for (const recipe of saved.recipes) expect((await createRecipeRequest({ recipe })).recipes).toMatchObject([recipe]);
  });

  test('its project still exports the same predictions, rankings and neighbours', async () => {
    const name = `version-${version}.sightwords`;
    const workspace = await openInput(createTestPlatform(), [new File([readFixture(name)], name)], {}, {});
    const { blob } = await workspace.exportResults(workspace.getProject().runs.slice(0, 3));
    const { items, predictions, rankings, neighbours } = saved;
    expect(JSON.parse(await blob.text())).toMatchObject({ items, predictions, rankings, neighbours });
  });
});
