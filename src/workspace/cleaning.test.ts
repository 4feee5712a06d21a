import * as fc from 'fast-check';
import { unzipSync } from 'fflate';
import Papa from 'papaparse';
import { expect, test, vi } from 'vitest';
import { getExclusions } from '../dataset/annotations.ts';
import { findRecordIndex } from '../dataset/record.ts';
import { range } from '../math/arrays.ts';
import type { JobRun } from '../pipeline/run.ts';
import { toInputFiles } from '../testing/import-files.ts';
import { createTestPlatform } from '../testing/platform.ts';
import { createStripeDirectory, createTextFile, drawStripeFile, readResults } from '../testing/workspace.ts';
import { countUntrainedChanges, getAnnotations } from './annotating.ts';
import { listDuplicateGroups } from './explore/label-errors.ts';
import { createScope } from './explore/scope.ts';
import { getColumnViews } from './fill/cells.ts';
import { getSelectedRun } from './history.ts';
import { listImageDirectories } from './sorting.ts';
import { openWorkspace, type Workspace } from './workspace.ts';

const openFiles = (files: Parameters<typeof toInputFiles>[0]) =>
  openWorkspace(createTestPlatform(), toInputFiles(files));
const unzipBlob = async (blob: Blob) => unzipSync(new Uint8Array(await blob.arrayBuffer()));

async function exportAndImport(workspace: Workspace) {
  const { name, blob } = await workspace.exportDataset();
  const { 'manifest.csv': manifest, ...images } = await unzipBlob(blob);
  const { data: rows } = Papa.parse<Record<string, string>>(new TextDecoder().decode(manifest), {
    header: true,
    skipEmptyLines: true,
  });
  const imported = await openWorkspace(createTestPlatform(), [new File([blob], name)]);
  return { rows, paths: Object.keys(images).sort(), imported, dataset: imported.getProject().dataset };
}

const describeRecords = (records: JobRun<'categories'>['records']) =>
  Object.fromEntries(
    records.map(({ id, label, split, text, images }) => [id, { label, split, text, imageCount: images.length }]),
  );

test('an excluded duplicate leaves the run and the export, and the export imports as the same records', async () => {
  const files = [
    ...createStripeDirectory(),
    drawStripeFile('stripes/vertical/copy.png', 0, true, 'red'),
    createTextFile('stripes/vertical/damaged.png', 'x'),
  ];
  const workspace = await openWorkspace(createTestPlatform(), files, { recipeId: 'classify' });
  const [before] = await workspace.run();
  const { dataset } = before;
  const { groups, listExclusions } = listDuplicateGroups(createScope({ dataset }, new Map()), before, new Map());
  workspace.setExclusions(dataset, listExclusions(groups));
  workspace.setLabels(dataset, [['vertical/2.png', 'horizontal']]);
  expect(countUntrainedChanges(workspace.getProject(), before)).toBe(2);

  const after = await workspace.retrain(before);
  expect(after.records.map(({ id }) => id)).toEqual(
    before.records.map(({ id }) => id).filter((id) => id !== 'vertical/copy.png'),
  );
  expect(JSON.stringify(await readResults(workspace))).not.toContain('copy.png');
  const { rows, paths, dataset: imported } = await exportAndImport(workspace);
  expect(paths).toHaveLength(40);
  expect(paths.filter((path) => !/^(train|test)\/(vertical|horizontal)\/\d+\.png$/.test(path))).toEqual([]);
  const [original, copy, corrected, damaged] = ['0', 'copy', '2', 'damaged'].map((name) =>
    rows.find(({ record }) => record === `vertical/${name}.png`)!,
  );
  expect(copy).toMatchObject({
    path: '',
    content_hash: original.content_hash,
    duplicate_group: '1',
    exclusion_reason: 'Duplicate of vertical/0.png',
  });
  expect(original).toMatchObject({ duplicate_group: '1', label_source: 'directory name', exclusion_reason: '' });
  expect(corrected).toMatchObject({ original_label: 'vertical', label: 'horizontal', label_source: 'reviewed' });
  expect(damaged.exclusion_reason).not.toBe('');
  expect(describeRecords(imported.records)).toEqual(describeRecords(after.records));
  expect(imported.notices).toEqual([]);

  const [applied] = await workspace.applyModels([before.model]);
  expect(applied.records).toHaveLength(40);
  const sortedPaths = listImageDirectories(workspace, applied).map(({ path }) => path);
  expect(sortedPaths).not.toContain('vertical/copy.png');
  workspace.undoAnnotation();
  workspace.undoAnnotation();
  expect((await workspace.retrain(after)).records).toHaveLength(41);
});

test('a run without any included record fails with the remedy', async () => {
  const workspace = await openFiles(['d/a.jpg']);
  workspace.setExclusions(workspace.getProject().dataset, [['a.jpg', ' ']]);
  expect(getExclusions(getAnnotations(workspace.getProject(), workspace.getProject().dataset)).get('a.jpg')).toBe(
    'No reason given',
  );
  await expect(workspace.run()).rejects.toThrow('Every record is excluded');
});

test('given splits stay apart, unlabelled images are no class, and a loader can find every extension', async () => {
  const jpeg = Uint8Array.of(0xff, 0xd8, 0xff);
  const workspace = await openFiles([
    'd/train/a/1.jpg',
    ['d/train/b/2.jfif', jpeg],
    'd/val/a/1.jpg',
    'd/test/b/.3.jpg',
    'd/test/4.jpg',
  ]);
  const { paths, dataset } = await exportAndImport(workspace);
  expect(paths).toEqual([
    'test/b/_3.jpg',
    'train/a/1.jpg',
    'train/b/2.jfif.jpg',
    'unlabelled/4.jpg',
    'validation/a/1.jpg',
  ]);
  expect(describeRecords(dataset.records)).toEqual(describeRecords(workspace.getProject().dataset.records));
});

test('any labels and splits survive the round trip', async () => {
  const label = fc.constantFrom(
    'AC/DC',
    'AC_DC',
    '../up',
    '=1+1',
    '-5 cm',
    'NA',
    'test',
    'unlabelled',
    '__x',
    'сумка',
    'a, b',
    '007',
    'con',
    '',
  );
  const row = fc.record({ label, split: fc.constantFrom('train', 'val', 'test'), isExcluded: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 8 }), async (rows) => {
      const ids = rows.map(({ split }, index) => `${split}/c${index}/0.jpg`);
      const workspace = await openFiles([
        'd/train/a/1.jpg',
        'd/train/b/1.jpg',
        'd/test/a/1.jpg',
        ...ids.map((id) => `d/${id}`),
      ]);
      const { dataset } = workspace.getProject();
      workspace.setLabels(
        dataset,
        rows.map(({ label }, index) => [ids[index], label]),
      );
      workspace.setExclusions(
        dataset,
        ids.filter((_, index) => rows[index].isExcluded).map((id) => [id, '=why']),
      );
      const expected = dataset.records.flatMap((record) => {
        const { label = record.label, isExcluded } = rows[ids.indexOf(record.id)] ?? {};
        return isExcluded
          ? []
          : {
              ...record,
              label: label || undefined,
              split: !label && record.split === 'train' ? undefined : record.split,
            };
      });
      const { paths, dataset: imported } = await exportAndImport(workspace);
      expect(describeRecords(imported.records)).toEqual(describeRecords(expected));
      expect(imported.table?.conflicts).toEqual([]);
      expect(paths.filter((path) => path.split('/').length > 3 || /\/(\.|__)/.test(path))).toEqual([]);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test('a sheet keeps its products, their several images and its other columns, also in a second export', async () => {
  const sheet = ['sku,image,image 2,title,category,colour,price']
    .concat(
      range(8).map(
        (index) =>
          `S${index},${index < 7 ? `${index}.jpg` : ''},${index === 0 ? 'back.jpg' : ''},A fine bag number ${index},${index % 2 ? 'tote' : 'hobo'},${index < 4 ? 'red' : 'blue'},${index}.5`,
      ),
    )
    .join('\n');
  const workspace = await openFiles([
    ...range(7).map((index) => `d/${index}.jpg`),
    'd/back.jpg',
    ['d/sheet.csv', sheet],
  ]);
  const { records } = workspace.getProject().dataset;
  workspace.setLabels(workspace.getProject().dataset, [['S1', 'green']], 'colour');
  const first = await exportAndImport(workspace);
  expect(first.rows.find(({ record }) => record === 'S1')).toMatchObject({
    path: 'train/tote/1.jpg',
    split: '',
    label_source: 'sheet.csv',
    colour: 'green',
    price: '1.5',
  });
  expect(first.dataset.columns.filter(({ role }) => role === 'target').map(({ name }) => name)).toEqual([
    'label',
    'colour',
  ]);
  const second = await exportAndImport(first.imported);
  expect(Object.keys(second.rows[0])).toEqual(Object.keys(first.rows[0]));
  for (const { dataset } of [first, second]) expect(describeRecords(dataset.records)).toEqual(describeRecords(records));
});

test('Fill in retrains without an excluded record, and neither fills nor exports it', async () => {
  const images = range(40).map((index) => drawStripeFile(`d/${index}.png`, index, index % 2 === 0, 'red'));
  const rows = range(40).map((index) => `${index}.png,${index < 32 ? ['vertical', 'horizontal'][index % 2] : ''}`);
  const workspace = await openWorkspace(
    createTestPlatform(),
    [...images, createTextFile('d/t.csv', ['image,type', ...rows].join('\n'))],
    { recipeId: 'fill', precision: 0.6 },
  );
  const [{ dataset }] = await workspace.run();
  workspace.setExclusions(dataset, [
    ['0.png', 'Blurred'],
    ['32.png', 'Blurred'],
  ]);
  const getRun = () => getSelectedRun(workspace.getProject(), 'fill')!;
  await vi.waitUntil(() => getRun().records.length === 38, { timeout: 30_000 });

  const [view] = getColumnViews(getRun(), getAnnotations(workspace.getProject(), dataset));
  const { given, filled, empty } = view.summarise();
  expect([given, filled + empty]).toEqual([31, 7]);
  const getValue = (id: string) => view.getCandidates(findRecordIndex(dataset.records, id)).at(0)?.value;
  expect(['32.png', '35.png', '36.png'].map(getValue)).toEqual([undefined, 'horizontal', 'vertical']);
  expect(await (await workspace.exportSheet(getRun())).blob.text()).not.toContain('32.png');
  expect(Object.keys(await unzipBlob((await workspace.exportClassDirectories(getRun(), 'type')).blob))).toHaveLength(
    38,
  );
});
