// Files that are added to a project: next week's sheet, an exported sheet, and a table over class directories.
import { describe, expect, test } from 'vitest';
import { getLabels, toInputFiles } from '../testing/import-files.ts';
import { createTestPlatform } from '../testing/platform.ts';
import { parseDocuments } from '../storage/files/project-schema.ts';
import { toDocuments } from '../storage/documents.ts';
import { resolveConflicts } from './importing.ts';
import { openWorkspace } from './workspace.ts';

const createSheet = (...lines) => ['sheet.csv', lines.join('\n')];
const WEEK_1 = ['a.jpg', 'b.jpg', createSheet('sku,photo,colour,price', 'A,a.jpg,red,1', 'B,b.jpg,,2')];

async function openProject(files, ...addedBatches) {
  const workspace = await openWorkspace(createTestPlatform(), toInputFiles(files));
  const getDataset = () => workspace.getProject().dataset;
  const addFiles = (batch) => workspace.addFiles(toInputFiles(batch));
  for (const batch of addedBatches) await addFiles(batch);
  const chooseOptions = (...indices) => workspace.selectColumns(resolveConflicts(getDataset(), indices));
  const getCells = (name) => {
    const { columns, records } = getDataset();
    const columnIndex = columns.findIndex((column) => column.name === name);
    return Object.fromEntries(records.map(({ id, cells }) => [id, cells[columnIndex]]));
  };
  return { workspace, getDataset, addFiles, chooseOptions, getCells };
}

describe('a sheet with an earlier sheet’s name', () => {
  test('is kept beside it, and merged by key without erasing a value', async () => {
    const week2 = createSheet('sku,photo,colour,price', 'C,c.jpg,,3', 'B,b.jpg,tan,4', 'A,a.jpg,,5');
    const { getDataset, getCells } = await openProject(WEEK_1, ['c.jpg', week2]);
    const { tables, table } = getDataset();
    expect(tables.map(({ path }) => path)).toEqual(['sheet.csv', 'sheet (2).csv']);
    expect(getCells('colour')).toEqual({ A: 'red', B: 'tan', C: '' });
    expect(Object.fromEntries(table.rowRecordIds)).toEqual({ 0: ['A', 'B'], 1: ['C', 'B', 'A'] });
    expect(table.conflicts).toEqual([]);
  });

  test('is merged by image where it has no key', async () => {
    const { getCells } = await openProject(WEEK_1, [createSheet('photo,colour', 'b.jpg,tan', 'a.jpg,RED')]);
    expect(getCells('colour')).toEqual({ A: 'red', B: 'tan' });
  });

  test('is ignored if it is a copy', async () => {
    expect((await openProject(WEEK_1, WEEK_1)).getDataset().tables).toHaveLength(1);
  });

  test('does not make classes of the directories that the weeks came in', async () => {
    const createWeek = (week) => [
      `week${week}/p${week}.jpg`,
      [`week${week}/sheet.csv`, `sku,photo,colour\nS${week},p${week}.jpg,`],
    ];
    const { getDataset } = await openProject(createWeek(1), createWeek(2), createWeek(3));
    expect(getLabels(getDataset())).toEqual({ 'p1.jpg': undefined, 'p2.jpg': undefined, 'p3.jpg': undefined });
  });

  test('shows a conflict with both values, and retains the choice until a third value comes', async () => {
    const { workspace, getDataset, addFiles, chooseOptions, getCells } = await openProject(WEEK_1, [
      createSheet('sku,photo,colour', 'A,a.jpg,navy'),
    ]);
    const options = [
      { source: 'sheet.csv', value: 'red' },
      { source: 'sheet (2).csv', value: 'navy' },
    ];
    expect(getDataset().table.conflicts).toEqual([
      { recordId: 'A', column: 'colour', options, chosenIndex: 0, isResolved: false },
    ]);
    expect(getCells('colour').A).toBe('red');

    await chooseOptions(1);
    await addFiles(['d.jpg']);
    expect([getCells('colour').A, getDataset().table.conflicts[0].isResolved]).toEqual(['navy', true]);
    const documents = toDocuments(workspace.getProject());
    expect(parseDocuments(documents)).toEqual(documents);

    await addFiles([createSheet('sku,photo,colour', 'A,a.jpg,pink')]);
    expect([getCells('colour').A, getDataset().table.conflicts[0].isResolved]).toEqual(['navy', false]);
  });
});

describe('an exported sheet', () => {
  const IMAGES = ['a.jpg', 'b.jpg', 'c.jpg', 'd.jpg'];
  const EXPECTED = { 'a.jpg': 'red', 'b.jpg': '', 'c.jpg': '', 'd.jpg': 'tan' };
  const CURRENT = [
    'photo,colour,colour source,colour confidence',
    'a.jpg,red,given,',
    'b.jpg,red,predicted,0.9',
    'c.jpg,tan,mined,0.9',
    'd.jpg,tan,reviewed,1',
  ];
  test.each([
    ['the current format', CURRENT],
    [
      'version 1',
      [
        'photo,colour,colour value,colour confidence,colour source',
        'a.jpg,red,red,1,given',
        'b.jpg,,red,0.9,predicted',
        'c.jpg,,tan,0.9,mined',
        'd.jpg,,tan,1,reviewed',
      ],
    ],
    [
      'version 1 without the user’s column',
      [
        'photo,colour value,colour confidence,colour source',
        'a.jpg,red,1,given',
        'b.jpg,red,0.9,predicted',
        'c.jpg,tan,0.9,mined',
        'd.jpg,tan,1,reviewed',
      ],
    ],
  ])('in %s gives only the values that a person gave', async (_, lines) => {
    const { getDataset, getCells } = await openProject([...IMAGES, createSheet(...lines)]);
    expect(getCells('colour')).toEqual(EXPECTED);
    const addedColumns = getDataset().columns.filter(({ name }) => name.startsWith('colour '));
    expect(new Set(addedColumns.map(({ role }) => role))).toEqual(new Set(['ignored']));
  });

  test('merges with the sheet that it came from', async () => {
    const original = createSheet('photo,colour', 'a.jpg,red', 'b.jpg,', 'c.jpg,', 'd.jpg,');
    const { getDataset, getCells } = await openProject(
      [...IMAGES, original],
      [['sheet-filled.csv', CURRENT.join('\n')]],
    );
    expect([getCells('colour'), getDataset().table.conflicts]).toEqual([EXPECTED, []]);
  });

  test('is not confused with a user’s own source column', async () => {
    const lines = IMAGES.map((path, index) => `${path},calf,${['Italy', 'Spain'][index % 2]}`);
    const { getCells } = await openProject([...IMAGES, createSheet('photo,leather,leather source', ...lines)]);
    expect(getCells('leather source')['a.jpg']).toBe('Italy');
  });
});

describe('a table over class directories', () => {
  const IMAGES = ['cat/1.jpg', 'cat/2.jpg', 'dog/3.jpg'];
  const TABLE = createSheet('image,label', '1.jpg,cat', '2.jpg,dog', '3.jpg,dog');

  test('replaces no label when it is added, until the user chooses', async () => {
    const { getDataset, chooseOptions } = await openProject(IMAGES, [TABLE]);
    expect(getDataset().table.conflicts).toMatchObject([
      { recordId: 'cat/2.jpg', options: [{ source: 'the folder names', value: 'cat' }, { value: 'dog' }] },
    ]);
    expect(getLabels(getDataset())['cat/2.jpg']).toBe('cat');
    expect(getDataset().layout[0]).toContain('labels come from the folder names and “label”');
    await chooseOptions(1);
    expect(getLabels(getDataset())['cat/2.jpg']).toBe('dog');
  });

  test('comes first if it came with them, and the conflict is shown', async () => {
    const { getDataset } = await openProject([...IMAGES, TABLE]);
    expect([getLabels(getDataset())['cat/2.jpg'], getDataset().table.conflicts.length]).toEqual(['dog', 1]);
  });
});

test('the choice of where labels come from lasts when files are added', async () => {
  const { workspace, getDataset, addFiles } = await openProject(['x/may/cat.1.jpg', 'x/june/dog.1.jpg']);
  await workspace.selectColumns({ labelSource: 'file names' });
  await addFiles(['x/may/dog.2.jpg']);
  expect(Object.values(getLabels(getDataset()))).toEqual(['dog', 'cat', 'dog']);
  expect(getDataset().layout).toEqual(['Labels come from the file names; no text was found.']);
});
