import { BlobWriter, TextReader, ZipWriter } from '@zip.js/zip.js';
import { pick } from 'es-toolkit';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PRESETS } from '../../pipeline/presets.ts';
import { listPretrainedModels } from '../../pipeline/presets/pretrained.ts';
import { createExampleFiles, openExampleProject } from '../../testing/example-project.ts';
import { createTinyModelStore } from '../../testing/model-store.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { createWorkspace } from '../../workspace/workspace.ts';
import { fromDocuments, STATE_KEYS, toDocuments } from '../documents.ts';
import { PACK_BYTES, PackIndex } from '../pack.ts';
import { FORMAT_VERSION } from '../project.ts';
import { encodeCbor, readArchive, writeArchive } from './archive.ts';
import { readSavedFile, writeProjectFile } from './saved-files.ts';

const workspace = await openExampleProject(['colour-svm', 'scenes-bow']);
const project = workspace.getProject();
const bytes = await (await workspace.persistence.exportProject(project.id)).blob.bytes();

async function openProject(file) {
  const { documents, packs } = await readSavedFile({ file });
  return fromDocuments('opened', documents, (id) => new PackIndex(packs.get(id)));
}

const writeWithoutImages = async (changes) =>
  (await writeProjectFile({ documents: toDocuments({ ...project, ...changes }), imagePaths: new Map() }, {})).blob;

async function getContents({ dataset, runs, ...state }) {
  const withImages = async ({ files, ...fields }) => ({
    ...fields,
    imageBytes: (await files.read(fields.images)).map((file) => Buffer.from(file).toString('base64')),
  });
  return {
    ...pick(state, STATE_KEYS),
    dataset: await withImages(dataset),
    runs: await Promise.all(runs.map(async (run) => ({ ...run, dataset: await withImages(run.dataset) }))),
  };
}

/** The same file with one document replaced, or removed, and valid checksums. */
async function withDocument(name, value) {
  const entries = new Map((await readArchive(new Blob([bytes]))).entries);
  if (value === undefined) entries.delete(`documents/${name}.cbor`);
  else entries.set(`documents/${name}.cbor`, encodeCbor(value));
  return writeArchive('project', entries);
}

describe('a project file', () => {
  test('restores the datasets, images, runs and state', async () => {
    const opened = await openProject(new Blob([bytes]));
    expect(await getContents(opened)).toEqual(await getContents(project));
    expect(opened.runs[0].dataset).toBe(opened.dataset);
  });

  test('preserves any text as a column, value, record id or label', async () => {
    const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('__proto__', '../../a', '\uFEFFa'));
    const mapOver = (value) => fc.array(fc.tuple(text, value), { maxLength: 4 }).map((entries) => new Map(entries));
    const relevance = mapOver(mapOver(fc.boolean()));
    const column = fc.record({ relevance, audits: relevance, labels: mapOver(text) }).map((fields) => ({ ...fields }));
    await fc.assert(
      fc.property(mapOver(column), async (byColumn) => {
        const annotations = new Map([[project.dataset.id, byColumn]]);
        expect((await openProject(await writeWithoutImages({ runs: [], annotations }))).annotations).toEqual(
          annotations,
        );
      }),
      { numRuns: 20 },
    );
  });

  test('holds many images in packs, and counts those that could not be read', async () => {
    const paths = Array.from({ length: 10 }, (_, index) => `${index}`);
    const readImages = async (_, batch) =>
      batch.map((path) =>
        path === '3' ? { path, reason: 'Gone' } : new Uint8Array(PACK_BYTES / 4).fill(Number(path)).buffer,
      );
    const { blob, missingImageCount } = await writeProjectFile(
      { documents: toDocuments({ ...project, runs: [] }), imagePaths: new Map([[project.dataset.id, paths]]) },
      { readImages },
    );
    const [packs] = (await readSavedFile({ file: blob })).packs.values();
    expect([missingImageCount, packs.map((pack) => pack.paths.join(''))]).toEqual([1, ['0124', '5678', '9']]);
    expect(new Uint8Array((await new PackIndex(packs).read(['6']))[0]).at(-1)).toBe(6);
  });

  test('is rejected when truncated', async () => {
    await fc.assert(
      fc.property(fc.nat(bytes.length - 1), async (length) => {
        await expect(openProject(new Blob([bytes.subarray(0, length)]))).rejects.toThrow(/damaged or cut short/);
      }),
    );
  });

  test('is rejected, or else unchanged, when any bit is flipped', async () => {
    const expected = await getContents(project);
    // The central directory is a small part of the file, and gets half of the trials.
    const offsets = fc.oneof(fc.nat(bytes.length - 1), fc.integer({ min: bytes.length - 1500, max: bytes.length - 1 }));
    await fc.assert(
      fc.property(offsets, fc.nat(7), async (offset, bit) => {
        const file = new Blob([bytes.with(offset, bytes[offset] ^ (1 << bit))]);
        const opened = await openProject(file).catch((error) => error);
        if (opened instanceof Error) expect(opened.message).toMatch(/damaged|not a Sightwords/);
        else expect(await getContents(opened)).toEqual(expected);
      }),
    );
  });

  const [runName, run] = [...toDocuments(project)].find(([name]) => name.startsWith('run/'));
  const oracle = { ...run.model.targets[0], classifier: { kind: 'oracle', model: {} } };
  const extraRow = { recordIndices: Int32Array.of(...run.recordIndices, 0), splits: [...run.splits, 'test'] };
  test.each([
    ['ranks a row that does not exist', runName, { ...run, result: { ...run.result, ranked: [999] } }],
    ['refers to a record that does not exist', runName, { ...run, recordIndices: run.recordIndices.with(-1, 999) }],
    ['has too few scores', runName, { ...run, ...extraRow }],
    ['names an unknown learner', runName, { ...run, model: { ...run.model, targets: [oracle] } }],
    ['has annotations of the wrong type', 'state/annotations', { stripes: 'all' }],
    ['names a dataset that does not exist', 'current-revision', 'other'],
  ])('is rejected when it %s', async (_, name, value) => {
    await expect(openProject(await withDocument(name, value))).rejects.toThrow(/damaged/);
  });

  test('keeps an unknown field, and defaults an absent one', async () => {
    expect((await openProject(await withDocument(runName, { ...run, added: 1 }))).runs[0].added).toBe(1);
    expect((await openProject(await withDocument('state/sweeps', undefined))).sweeps).toEqual([]);
  });

  test('drops a half-typed recipe, and keeps the others', async () => {
    const editedRecipes = new Map(project.editedRecipes).set('similar', { ...PRESETS.similar.recipe, maxSide: 1 });
    expect((await openProject(await writeWithoutImages({ editedRecipes }))).editedRecipes).toEqual(
      project.editedRecipes,
    );
  });

  test('is not written if it would not open again', async () => {
    const runs = [{ ...project.runs[0], splits: [] }];
    await expect(writeWithoutImages({ runs })).rejects.toThrow(/could not be read back/);
  });
});

test.each([
  ['from a newer version', 'sightwords.json', /newer version of Sightwords/],
  ['that is some other ZIP', 'notes.json', /not a Sightwords project or model/],
])('a file %s is rejected as such', async (_, name, reason) => {
  const zip = new ZipWriter(new BlobWriter());
  await zip.add(name, new TextReader(JSON.stringify({ format: 'project', version: FORMAT_VERSION + 1 })));
  await expect(readSavedFile({ file: await zip.close() })).rejects.toThrow(reason);
});

test.each(Object.keys(PRESETS).filter((id) => id !== 'shape-svm'))(
  'a run of %s saves, and its model gives identical scores from a file',
  async (id) => {
    const modelStore = await createTinyModelStore(listPretrainedModels(PRESETS[id].recipe));
    const source = await openExampleProject([id], createWorkspace(createTestPlatform({ modelStore })));
    const { runs } = await openProject((await source.persistence.exportProject(source.getProject().id)).blob);
    const other = createWorkspace(createTestPlatform({ modelStore }));
    const models = await other.persistence.openFile((await source.persistence.exportModels([runs[0]])).blob);
    await other.openFiles(createExampleFiles('other', 6));
    expect((await other.applyModels(models))[0].result).toEqual(runs[1].result);
  },
);
