import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { range } from '../math/arrays.ts';
import { importTestFiles, summariseRecords } from '../testing/import-files.ts';
import { encodeText } from './decode-text.ts';

const addRoot = (files) =>
  files.map((file) => (typeof file === 'string' ? `root/${file}` : [`root/${file[0]}`, file[1]]));
const importFieldById = async (field, ...files) =>
  Object.fromEntries((await importTestFiles(addRoot(files))).records.map((record) => [record.id, record[field]]));
const importField = async (field, ...files) => Object.values(await importFieldById(field, ...files));

describe('labels', () => {
  it.each([
    ['class directories', ['cat/1.jpg', 'dog/1.JPG', 'loose.png'], ['cat', 'dog', undefined]],
    ['a single directory', ['photos/1.jpg', 'photos/2.jpg'], [undefined, undefined]],
    ['class directories below a shared one', ['images/cat/big/1.jpg', 'images/dog/1.jpg'], ['cat', 'dog']],
    ['course names', ['img_bags_hobo_1.jpg', 'img_bags_evening_bag_2.jpg'], ['evening_bag', 'hobo']],
    ['course directories', ['bags_hobo/img_bags_hobo_1.jpg', 'bags_totes/img_bags_totes_1.jpg'], ['hobo', 'totes']],
    ['course files sorted again', ['a/img_bags_hobo_1.jpg', 'b/img_bags_hobo_2.jpg'], ['a', 'b']],
    [
      'course files added in batches',
      ['a/img_b_hobo_1.jpg', 'b/img_b_hobo_2.jpg', 'img_b_tote_1.jpg'],
      ['hobo', 'hobo', 'tote'],
    ],
    ['camera names', ['IMG_20240101_120000_1.jpg'], [undefined]],
    ['a class called train', ['bus/1.jpg', 'train/1.jpg'], ['bus', 'train']],
    ['loose test images', ['test/1.jpg', 'train/a/1.jpg', 'train/b/1.jpg'], [undefined, 'a', 'b']],
    ['one directory of test images', ['test/all/1.jpg', 'train/a/1.jpg', 'train/b/1.jpg'], [undefined, 'a', 'b']],
    [
      'spellings of one class',
      ['test/Cat/1.jpg', 'train/cat/1.jpg', 'train/cat/2.jpg', 'train/dog/1.jpg'],
      ['cat', 'cat', 'cat', 'dog'],
    ],
    ['a directory that is set aside', ['_unlabeled/1.jpg', 'cat/1.jpg', 'dog/1.jpg'], [undefined, 'cat', 'dog']],
    [
      'labelled and unlabelled directories',
      ['labelled/a/1.jpg', 'labelled/b/1.jpg', 'to sort/1.jpg'],
      ['a', 'b', undefined],
    ],
    ['classes with split words', ['bullet_train/1.jpg', 'test_tube/1.jpg'], ['bullet_train', 'test_tube']],
    ['a few shared prefixes', ['cat.1.jpg', 'dog.1.jpg'], [undefined, undefined]],
    ['names of object properties', ['__proto__/1.jpg', 'constructor/1.jpg'], ['__proto__', 'constructor']],
  ])('are read from %s', async (_, files, labels) => expect(await importField('label', ...files)).toEqual(labels));

  it.each([
    [(name, index) => `${name}.${index}.jpg`, ['cat', 'sea_lion']],
    [(name, index) => `${name} (${index}).jpg`, ['cat', 'sea_lion']],
    [(name, index) => `${name === 'cat' ? 'DSC' : 'IMG'}_${index}.jpg`, [undefined]],
  ])('are read from the prefixes of file names, unless a camera wrote them (%#)', async (createName, expected) => {
    const files = ['cat', 'sea_lion'].flatMap((name) => range(5).map((index) => createName(name, index)));
    expect([...new Set(await importField('label', ...files))]).toEqual(expected);
  });

  it.each([
    ['seg_train/seg_train', 'seg_test/seg_test', 'seg_pred/seg_pred'],
    ['Training Set', 'Testing Set', 'Unlabelled'],
    ['train2017', 'val2017', 'unlabeled2017'],
  ])('are read below %s', async (train, test, unlabelled) => {
    const files = [`${train}/a/1.jpg`, `${train}/b/1.jpg`, `${test}/a/1.jpg`, `${unlabelled}/1.jpg`];
    const [labels, splits] = await Promise.all(['label', 'split'].map((field) => importFieldById(field, ...files)));
    expect(files.map((path) => labels[path])).toEqual(['a', 'b', 'a', undefined]);
    expect(files.map((path) => splits[path])).toEqual(['train', 'train', 'test', undefined]);
  });

  it('never trains on validation images, and tests on them only if there is no test directory', async () => {
    expect(await importField('split', 'train/a/1.jpg', 'val/a/1.jpg')).toEqual(['train', 'test']);
    expect(await importField('split', 'test/a/1.jpg', 'train/a/1.jpg', 'val/a/1.jpg')).toEqual([
      'test',
      'train',
      'validation',
    ]);
  });
});

describe('descriptions', () => {
  it('gives each image its own text, whatever the order, case or normal form of the names', async () => {
    const name = fc.stringMatching(/^[a-cé猫 _-]{1,4}$/u);
    const products = fc.uniqueArray(
      fc.record({
        directory: fc.constantFrom('', 'x/', 'y/z/'),
        name,
        isCourse: fc.boolean(),
        isRespelled: fc.boolean(),
      }),
      {
        minLength: 1,
        selector: ({ directory, name }) => directory + name,
      },
    );
    const cases = products.chain((all) => {
      const pairs = all.map(({ directory, name, isCourse, isRespelled }, index) => {
        const text = `${isCourse ? 'descr_' : ''}${name}.txt`;
        return [
          `${directory}${isCourse ? 'img_' : ''}${name}.jpg`,
          [directory + (isRespelled ? text.toUpperCase().normalize('NFD') : text), `text ${index}`],
        ];
      });
      return fc.tuple(fc.constant(pairs), fc.shuffledSubarray(pairs.flat(), { minLength: 2 * pairs.length }));
    });
    await fc.assert(
      fc.property(cases, async ([pairs, files]) => {
        expect(await importFieldById('text', ...files)).toEqual(
          Object.fromEntries(pairs.map(([image, [, text]]) => [image, text])),
        );
      }),
    );
  });

  it('takes no text from links, orphans or a file with the same stem in another directory', async () => {
    const files = ['a/1.jpg', 'img_b_c_1.jpg', ['b/1.txt', 'no'], ['orig_url_b_c_1.txt', 'http://shop']];
    expect(await importField('text', ...files)).toEqual([undefined, undefined]);
  });

  const SENTENCE = 'Le sac en cuir véritable est très léger – “noir”';
  it.each([
    ['UTF-8', Buffer.from(SENTENCE)],
    ['UTF-8 with a byte-order mark', Buffer.from(`\ufeff${SENTENCE}\r\n`)],
    ['UTF-16', Buffer.from(`\ufeff${SENTENCE}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${SENTENCE}`, 'utf16le').swap16()],
    ['Windows-1252', encodeText(SENTENCE, 'windows-1252')],
    [
      'HTML',
      '<style>p{}</style><p>Le sac en cuir v<b>&eacute;r</b>itable est très léger<br>&#150; &ldquo;noir&#8221;</p>',
    ],
  ])('reads %s', async (_, content) => {
    expect(await importField('text', 'a.jpg', ['a.txt', content], 'b.jpg', ['b.txt', 'plain'])).toEqual([
      SENTENCE,
      'plain',
    ]);
  });

  it('detects the code page of short descriptions from all of them', async () => {
    const texts = ['Café – “noir”', 'Sac à main, rouge', SENTENCE, 'Une poche intérieure zippée et une bandoulière'];
    const files = texts.flatMap((text, index) => [`${index}.jpg`, [`${index}.txt`, encodeText(text, 'windows-1252')]]);
    expect(await importField('text', ...files)).toEqual(texts);
  });

  it.each([
    'R&D: <2 kg, a<b and red',
    'Size <M> black bag',
    'Sizes <S> and <B>',
    'Fits <style no. 5> black leather bag',
    'Ask <ann@shop.example> for 30 20 10 5',
  ])('keeps %s, which is not HTML', async (text) => {
    expect(await importField('text', 'a.jpg', ['a.txt', text], 'b.jpg', ['b.txt', `<p>${text}<br></p>`])).toEqual([
      text,
      text,
    ]);
  });

  it('strips HTML that was cut short', async () => {
    const html = '<!-- x --><DIV class="a"><o:p>Red</o:p> bag<li>soft <a href="b">leather';
    expect(await importField('text', 'a.jpg', ['a.txt', html])).toEqual(['Red bag soft leather']);
  });
});

describe('files that are not images', () => {
  it('ignores junk quietly, explains other formats, and knows an image without an extension', async () => {
    const jpeg = Uint8Array.of(0xff, 0xd8, 0xff, 0xe0);
    const files = [
      'a.jpg',
      '._a.jpg',
      '.DS_Store',
      'Thumbs.db',
      '__MACOSX/a.jpg',
      'b.cr2',
      ['LICENSE', 'MIT'],
      ['c', jpeg],
    ];
    const { images, skipped } = await importTestFiles(addRoot(files));
    expect(images).toEqual(['a.jpg', 'c']);
    expect(skipped).toEqual([{ path: 'b.cr2', reason: expect.stringContaining('not supported') }]);
  });

  it('says why nothing can be opened', async () => {
    await expect(importTestFiles([['notes.txt', 'x']])).rejects.toThrow('No images were found');
    await expect(importTestFiles([['p.csv', 'image,label\na.jpg,x']])).rejects.toThrow('together with its images');
  });
});

describe('limits', () => {
  it('refuses too many images or classes', async () => {
    await expect(importTestFiles(range(200_001).map((index) => `${index}.jpg`))).rejects.toThrow('200,000 images');
    await expect(importTestFiles(range(1_001).map((index) => `${index}/a.jpg`))).rejects.toThrow('1,001 classes');
  });

  it('skips a JSON table over its own limit', async () => {
    const { skipped } = await importTestFiles(['a.jpg', ['t.jsonl', new Uint8Array(50_000_001)]]);
    expect(skipped).toEqual([{ path: 't.jsonl', reason: expect.stringContaining('50 MB') }]);
  });

  it('keeps an image whose description is too long, without it', async () => {
    const { records, skipped } = await importTestFiles(['a.jpg', ['a.txt', 'x'.repeat(1_000_001)]]);
    expect(summariseRecords(records)).toEqual([{ id: 'a.jpg' }]);
    expect(skipped).toEqual([{ path: 'a.txt', reason: expect.stringContaining('1 MB') }]);
  });
});

describe('several directories and added files', () => {
  it('takes directories dropped together as classes', async () => {
    expect(await importTestFiles(['cat/1.jpg', 'dog/1.jpg'])).toMatchObject({
      name: 'cat, dog',
      records: [{ label: 'cat' }, { label: 'dog' }],
    });
  });

  it('adds a class, a batch of classes, and text for images that are there', async () => {
    let dataset = await importTestFiles(['pets/cat/1.jpg', 'pets/dog/1.jpg']);
    for (const files of [['bird/1.jpg'], ['more/cat/2.jpg'], [['pets/dog/1.txt', 'woof']]])
      dataset = await importTestFiles(files, dataset);
    expect(summariseRecords(dataset.records)).toEqual([
      { id: 'bird/1.jpg', label: 'bird' },
      { id: 'cat/1.jpg', label: 'cat' },
      { id: 'cat/2.jpg', label: 'cat' },
      { id: 'dog/1.jpg', label: 'dog', text: 'woof' },
    ]);
  });
});

describe('records without a table', () => {
  it('have their label as the cell of a category column', async () => {
    expect(await importTestFiles(['Cat/1.jpg', 'cat/2.jpg', 'cat/3.jpg', 'dog/1.jpg', 'x.jpg'])).toMatchObject({
      columns: [{ name: 'category', role: 'target' }],
      labelColumn: 'category',
      records: [
        { id: 'Cat/1.jpg', images: ['Cat/1.jpg'], cells: ['Cat'], label: 'cat' },
        { cells: ['cat'] },
        { cells: ['cat'] },
        { cells: ['dog'] },
        { cells: [''], label: undefined },
      ],
    });
  });
});
