import { describe, expect, it, vi } from 'vitest';
import { importTestFiles, summariseRecords } from '../testing/import-files.ts';
import { buildRecords } from './build-records.ts';
import { InvalidImageError } from './file-kinds.ts';
import { findChangedImages, importDataset } from './import-dataset.ts';
import { importFiles } from './import-files.ts';
import { validatePixelCount } from './limits.ts';

const readContents = async ({ files, images }) =>
  Object.fromEntries((await files.read(images)).map((bytes, index) => [images[index], Buffer.from(bytes).toString()]));

describe('importDataset', () => {
  it('reads no image of a new dataset, and empties the list of files', async () => {
    const image = new File(['pixels'], 'a.jpg');
    const spies = ['arrayBuffer', 'slice'].map((method) => vi.spyOn(image, method));
    const files = [image, new File(['A bag'], 'a.txt')];
    const dataset = await importDataset(importFiles, files);
    for (const spy of spies) expect(spy).not.toHaveBeenCalled();
    expect([files, dataset.records[0].text]).toEqual([[], 'A bag']);
    expect(await readContents(dataset)).toEqual({ 'a.jpg': 'pixels' });
  });

  it('reads only its own bytes from a pooled Buffer', async () => {
    const dataset = await importTestFiles([['a.jpg', Buffer.from('pixels')]]);
    expect(await readContents(dataset)).toEqual({ 'a.jpg': 'pixels' });
  });

  it('rejects with the reason of an aborted signal', async () => {
    const signal = AbortSignal.abort(new Error('Cancelled'));
    await expect(importDataset(importFiles, [new File([], 'a.jpg')], { signal })).rejects.toThrow('Cancelled');
  });

  it('gives a new revision the same id, sample and ground truth', async () => {
    const retained = { sample: { count: 4, seed: 1 }, groundTruth: { name: 'colours', values: new Map() } };
    const earlier = { ...(await importTestFiles(['a.jpg'])), ...retained };
    const dataset = await importTestFiles(['b.jpg'], earlier);
    expect(dataset).toMatchObject({ id: earlier.id, ...retained });
    expect(dataset.revision).not.toBe(earlier.revision);
  });

  it('retains the user’s key column', async () => {
    const first = await importTestFiles(['a.jpg', ['t.csv', 'ref,image\nR1,a.jpg']]);
    const selected = {
      ...first,
      ...buildRecords(first, { table: 0, columns: { image: 'image', key: 'ref', text: [] } }),
    };
    expect((await importTestFiles(['b.jpg'], selected)).records.map(({ id }) => id)).toEqual(['R1', 'b.jpg']);
  });
});

describe('a file under an existing path', () => {
  it('is ignored silently if it has the same bytes', async () => {
    const first = await importTestFiles([['a.jpg', 'one']]);
    expect(await importTestFiles([['a.jpg', 'one']], first)).toMatchObject({
      images: ['a.jpg'],
      notices: [],
      skipped: [],
    });
  });

  it('is added once under a free path, with its own description and the label and split of its original path', async () => {
    const createFiles = (content) => [
      ['shop/train/img_bags_hobo_1.jpg', content],
      ['shop/train/descr_bags_hobo_1.txt', `${content} text`],
      ['shop/test/img_bags_tote_1.jpg', 'tote'],
    ];
    const dataset = await importTestFiles(createFiles('new'), await importTestFiles(createFiles('old')));
    const renamedPath = 'train/img_bags_hobo_1 (2).jpg';
    expect(summariseRecords(dataset.records).slice(1)).toEqual([
      { id: renamedPath, label: 'hobo', split: 'train', text: 'new text' },
      { id: 'train/img_bags_hobo_1.jpg', label: 'hobo', split: 'train', text: 'old text' },
    ]);
    expect(await readContents(dataset)).toMatchObject({ [renamedPath]: 'new', 'train/img_bags_hobo_1.jpg': 'old' });
    expect([...dataset.originalPaths]).toEqual([[renamedPath, 'train/img_bags_hobo_1.jpg']]);
    expect(dataset.notices).toEqual([expect.stringContaining(renamedPath)]);

    for (const content of ['new', 'old'])
      expect(await importTestFiles(createFiles(content), dataset)).toMatchObject({
        records: dataset.records,
        notices: [],
      });
  });

  it('takes no path or stem that another file has', async () => {
    let dataset = await importTestFiles([['a.jpg', 'first']]);
    dataset = await importTestFiles(
      [
        ['a.jpg', 'second'],
        ['A (2).png', 'other'],
      ],
      dataset,
    );
    dataset = await importTestFiles(
      [
        ['a.jpg', 'third'],
        ['a (3).jpg', 'fourth'],
      ],
      dataset,
    );
    expect(await readContents(dataset)).toEqual({
      'a.jpg': 'first',
      'A (2).png': 'other',
      'a (3).jpg': 'second',
      'a (4).jpg': 'third',
      'a (3) (2).jpg': 'fourth',
    });
  });

  it('is the image that tables of the same or a later import name, but not earlier tables', async () => {
    const first = await importTestFiles([
      ['a.jpg', 'old'],
      ['week1.csv', 'image,label\na.jpg,x'],
    ]);
    const table = ['week2.csv', 'image,label\na.jpg,y'];
    const together = await importTestFiles([['a.jpg', 'new'], table], first);
    const later = await importTestFiles([table], await importTestFiles([['a.jpg', 'new']], first));
    const expected = [
      { id: 'a (2).jpg', label: 'y' },
      { id: 'a.jpg', label: 'x' },
    ];
    expect(summariseRecords(together.records)).toEqual(expected);
    expect(summariseRecords(later.records)).toEqual(expected);
    const third = await importTestFiles([['a.jpg', 'newest']], together);
    expect(summariseRecords(third.records)).toEqual([expected[0], { id: 'a (3).jpg' }, expected[1]]);
  });

  it('is added, with a notice, if the earlier image cannot be read', async () => {
    const first = await importTestFiles([['a.jpg', 'one']]);
    const files = { read: async (paths) => paths.map((path) => ({ path, reason: 'Unreadable' })) };
    const dataset = await importTestFiles([['a.jpg', 'one']], { ...first, files });
    expect(dataset.images).toEqual(['a (2).jpg', 'a.jpg']);
    expect(dataset.notices).toEqual([expect.stringContaining('could not be read')]);
    expect((await importTestFiles([['a.jpg', 'one']], dataset)).images).toEqual(dataset.images);
  });

  it('is listed as skipped if it cannot be read itself', async () => {
    const file = new File(['two'], 'a.jpg');
    vi.spyOn(file, 'slice').mockReturnValue({ arrayBuffer: () => Promise.reject(new Error('Moved')) });
    const dataset = await importDataset(importFiles, [file], {}, await importTestFiles([['a.jpg', 'one']]));
    expect(dataset).toMatchObject({ images: ['a.jpg'], skipped: [{ path: 'a.jpg' }] });
  });
});

it('findChangedImages returns the paths whose bytes differ or cannot be read', async () => {
  const first = await importTestFiles([
    ['a.jpg', 'one'],
    ['b.jpg', 'two'],
    ['c.jpg', 'three'],
  ]);
  const second = await importTestFiles([
    ['a.jpg', 'one'],
    ['b.jpg', 'owt'],
  ]);
  expect(await findChangedImages(first.files, second.files, first.images)).toEqual(['b.jpg', 'c.jpg']);
});

it('validatePixelCount throws InvalidImageError', () => {
  expect(() => validatePixelCount(20_000, 20_000)).toThrow(InvalidImageError);
});
