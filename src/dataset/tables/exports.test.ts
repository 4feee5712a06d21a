// The tables that shops, labelling tools and public datasets export.
import { describe, expect, it } from 'vitest';
import { range } from '../../math/arrays.ts';
import { getLabels, importRows, importTestFiles } from '../../testing/import-files.ts';

const CLASSES = ['boot', 'clog', 'mule'];
const INDICES = range(12);
const IMAGES = INDICES.map((index) => `p${index}.jpg`);
const getClass = (index) => CLASSES[index % 3];
const EXPECTED_LABELS = Object.fromEntries(INDICES.map((index) => [IMAGES[index], getClass(index)]));
const importProducts = (createCells, ...otherFiles) =>
  importRows(
    INDICES.map((index) => ({ image: IMAGES[index], ...createCells(index) })),
    [...IMAGES, ...otherFiles],
  );
const getRoles = ({ columns }) => Object.fromEntries(columns.map(({ name, role }) => [name, role]));

describe('a product with several images', () => {
  const images = INDICES.flatMap((index) => [`p${index}.jpg`, `back${index}.jpg`]);
  const getUrl = (name) => `https://shop.example/files/${name}?v=1,2`;
  const getProduct = (index) => ({ title: `Shoe ${index}`, type: getClass(index) });
  it.each([
    ['numbered columns', (index, [a, b]) => ({ ...getProduct(index), IMAGE1: a, IMAGE2: b, IMAGE3: '' })],
    ['further images first', (index, [a, b]) => ({ ...getProduct(index), additional_image_link: b, image_link: a })],
    ['columns named after the views', (index, [a, b]) => ({ ...getProduct(index), front: a, back: b })],
    ['a list of URLs', (index, names) => ({ ...getProduct(index), images: names.map(getUrl).join(', ') })],
    ['a list with spaces', (index, names) => ({ ...getProduct(index), images: names.join(' ') })],
    ['a Python list', (index, [a, b]) => ({ ...getProduct(index), images: `['${a}', '${b}']` })],
    [
      'variant rows under a handle',
      (index, [a, b]) => [
        { handle: `shoe-${index}`, ...getProduct(index), size: 'S', sku: `${index}s`, image: a },
        { handle: `shoe-${index}`, size: 'M', sku: `${index}m`, image: b },
        { handle: `shoe-${index}`, size: 'L', sku: `${index}l` },
      ],
    ],
    [
      'variant rows that precede their parent',
      (index, [a, b]) => [
        { ID: 900 + index, sku: `v${index}`, title: `Shoe ${index}`, type: '', image: b, parent: `id:${index + 40}` },
        { ID: 40 + index, sku: `s${index}`, ...getProduct(index), image: a },
      ],
    ],
  ])('is one record with %s', async (_, createRows) => {
    const rows = INDICES.flatMap((index) => createRows(index, images.slice(2 * index, 2 * index + 2)));
    const { records, notices, question } = await importRows(rows, images);
    expect([records.length, notices, question]).toEqual([12, [], undefined]);
    expect(records[1]).toMatchObject({ images: ['p1.jpg', 'back1.jpg'], label: 'clog', text: 'Shoe 1' });
  });

  it('keeps complete variants apart, under their group’s key', async () => {
    const { records } = await importProducts((index) => ({
      sku: `s${index}`,
      item_group_id: `g${index >> 1}`,
      title: 'x',
    }));
    expect(records.slice(0, 2)).toMatchObject([
      { id: 's0', key: 'g0' },
      { id: 's1', key: 'g0' },
    ]);
  });

  it('does not include a mask', async () => {
    const { records } = await importProducts(
      (index) => ({ mask_path: `m${index}.png` }),
      ...INDICES.map((index) => `m${index}.png`),
    );
    expect(records.every((record) => record.images.length === 1)).toBe(true);
  });
});

describe('the label', () => {
  const getBrand = (index) => ['North', 'South'][index % 2];
  it.each([
    ['a placeholder category', (index) => ({ Category: index % 4 ? 'Shoes' : 'Uncategorized', Type: getClass(index) })],
    ['the kind of row', (index) => ({ Type: index % 4 ? 'simple' : 'variable', Range: getClass(index) })],
    ['the diagnostic method', (index) => ({ dx_type: ['histo', 'consensus'][index % 2], dx: getClass(index) })],
    ['a tax class', (index) => ({ 'Tax class': ['full', 'reduced'][index % 2], 'Product type': getClass(index) })],
    ['a French brand', (index) => ({ Marque: getBrand(index), Catégorie: getClass(index) })],
    ['a German brand', (index) => ({ Hersteller: getBrand(index), Unterkategorie: getClass(index) })],
    ['a Chinese brand', (index) => ({ 品牌: getBrand(index), 商品分类: getClass(index) })],
    ['a Korean brand', (index) => ({ 브랜드: getBrand(index), 카테고리: getClass(index) })],
    ['a Russian brand', (index) => ({ Бренд: getBrand(index), Категория: getClass(index) })],
    ['one-hot columns', (index) => Object.fromEntries(CLASSES.map((name) => [name, +(name === getClass(index))]))],
  ])('is found beside or in %s', async (_, createCells) => {
    const dataset = await importProducts(createCells);
    expect([getLabels(dataset), dataset.question]).toEqual([EXPECTED_LABELS, undefined]);
  });

  it('is asked for where no name fits, unless the sheet has gaps to fill', async () => {
    const dataset = await importProducts((index) => ({ Merkki: getBrand(index), Luokka: getClass(index) }));
    expect([dataset.question, dataset.records[0].label]).toEqual([
      expect.stringContaining('“Merkki” and “Luokka”'),
      undefined,
    ]);
    const withGaps = await importProducts((index) => ({
      Merkki: getBrand(index),
      Luokka: getClass(index),
      colour: index < 2 ? 'red' : '',
    }));
    expect(withGaps.question).toBeUndefined();
  });

  it('is not made of unrelated flags', async () => {
    const dataset = await importProducts((index) => ({ waterproof: index % 2, lined: +(index % 3 === 0) }));
    expect([dataset.records[1].label, getRoles(dataset).lined]).toEqual([undefined, 'target']);
  });

  it.each([' ', '|', ', '])('may be a list separated by %j', async (separator) => {
    const lists = [['scab'], ['rust'], ['scab', 'rust']];
    const { records, columns } = await importProducts((index) => ({ labels: lists[index % 3].join(separator) }));
    expect([columns[1].isMultiLabel, ...new Set(records.map(({ label }) => label))]).toEqual([
      true,
      'scab',
      'rust',
      undefined,
    ]);
  });

  it('may contain a comma', async () => {
    const { records } = await importProducts((index) => ({ category: `Shoes, ${getClass(index)}` }));
    expect(records[0].label).toBe('Shoes, boot');
  });

  const indexTable = [
    'train.csv',
    ['image,label', ...INDICES.map((index) => `${IMAGES[index]},${index % 3}`)].join('\n'),
  ];
  const indexByImage = Object.fromEntries(INDICES.map((index) => [IMAGES[index], index % 3]));
  const coco = {
    images: INDICES.map((index) => ({ id: 70 - index, file_name: IMAGES[index], width: 64 })),
    annotations: INDICES.map((index) => ({
      id: index,
      image_id: 70 - index,
      category_id: (index % 3) + 1,
      bbox: [1, 2, 3, 4],
    })),
    categories: CLASSES.map((name, index) => ({ id: index + 1, name })),
  };
  it.each([
    ['a JSON list', indexTable, ['classes.json', JSON.stringify(CLASSES)]],
    ['a JSON map', indexTable, ['label_map.json', JSON.stringify({ ...CLASSES })]],
    ['a text file', indexTable, ['classes.txt', CLASSES.join('\n')]],
    ['a numbered text file', indexTable, ['classes.txt', CLASSES.map((name, index) => `${index} ${name}`).join('\n')]],
    ['the same JSON file', ['labels.json', JSON.stringify({ classes: CLASSES, labels: indexByImage })]],
    ['COCO’s categories', ['instances.json', JSON.stringify(coco)]],
  ])('may be an index into %s', async (_, ...tables) => {
    const dataset = await importTestFiles([...IMAGES, ...tables]);
    expect([getLabels(dataset), dataset.table.unusedTables]).toEqual([EXPECTED_LABELS, []]);
  });

  it.each(['sample_submission.csv', 'answers.csv'])('never comes from the placeholders in %s', async (name) => {
    const testImages = IMAGES.map((path) => `test/${path}`);
    const table = [name, ['id,label', ...IMAGES.map((path) => `${path},boot`)].join('\n')];
    const labels = getLabels(await importTestFiles(['train/boot/a.jpg', 'train/clog/b.jpg', ...testImages, table]));
    expect(Object.values(labels).filter(Boolean)).toEqual(['boot', 'clog']);
  });
});

describe('targets', () => {
  it('include sparse, many-valued and empty columns, none of which is the label', async () => {
    const images = range(3_000).map((index) => `${index}.jpg`);
    const rows = images.map((Photo, index) => ({
      SKU: `S-${index}`,
      Photo,
      Colour: `shade ${index % 200}`,
      Material: index < 10 ? ['wool', 'silk'][index % 2] : '',
      'Interior style': index < 10 ? ['Mid century modern', 'Arts and crafts'][index % 2] : '',
      Occasion: '',
      Barcode: '',
      Description: '',
    }));
    const { records, columns } = await importRows(rows, images);
    expect(records.some(({ label, text }) => label || text)).toBe(false);
    const targets = columns.filter(({ role }) => role === 'target').map(({ name }) => name);
    expect(targets).toEqual(['Colour', 'Material', 'Interior style', 'Occasion', 'category']);
  });

  it('count spellings of a value as one', async () => {
    const cells = ['black', 'Black', 'tan', 'TAN'];
    expect(getRoles(await importProducts((index) => ({ type: getClass(index), upper: cells[index] }))).upper).toBe(
      'target',
    );
  });
});

describe('the image column', () => {
  const numbered = INDICES.map((index) => `${index + 1}.jpg`);
  const createRows = (getName) =>
    INDICES.map((index) => ({ id: index + 1, image: getName(12 - index), choice: getClass(11 - index) }));

  it('matches names with an upload’s prefix, and not the running number', async () => {
    const dataset = await importRows(
      createRows((number) => `/data/upload/3/a1b2c3${10 + number}-${number}.jpg`),
      numbered,
    );
    expect(getLabels(dataset)).toEqual(Object.fromEntries(INDICES.map((index) => [numbered[index], getClass(index)])));
  });

  it('is asked for if only a running number fits, while another column names files', async () => {
    const { question, records } = await importRows(
      createRows((number) => `other${number}.jpg`),
      numbered,
    );
    expect([question, records[0].label]).toEqual([expect.stringContaining('“id” may only count the rows'), undefined]);
  });

  it('does not remove a prefix from the one name that is missing', async () => {
    const rows = ['1.jpg', '2.jpg', '20240101-3.jpg'].map((image) => ({ image, label: image[0] }));
    expect((await importRows(rows, numbered.slice(0, 3))).table.imagesWithoutRow).toEqual(['3.jpg']);
  });
});

describe('tables in other files', () => {
  const writeLines = (createLine) => INDICES.map(createLine).join('\n');
  it.each([
    [
      'a text file with a header',
      [['feed.txt', `image\ttype\n${writeLines((index) => `${IMAGES[index]}\t${getClass(index)}`)}`]],
    ],
    ['a text file with spaces', [['list.txt', writeLines((index) => `${IMAGES[index]} ${getClass(index)}`)]]],
    [
      'a file with `sep=`',
      [['list.csv', `\ufeffsep=;\n${writeLines((index) => `${IMAGES[index]};${getClass(index)}`)}`]],
    ],
    [
      'a JSON file beside each image',
      INDICES.map((index) => [
        `p${index}.json`,
        JSON.stringify({ shapes: [{ label: getClass(index), points: [[1, 2]] }] }),
      ]),
    ],
  ])('are read from %s', async (_, files) => {
    const dataset = await importTestFiles([...IMAGES, ...files]);
    expect([getLabels(dataset), dataset.records.length, dataset.records[0].text]).toEqual([
      EXPECTED_LABELS,
      12,
      undefined,
    ]);
  });

  it('do not outrank class directories if they are a JSON file beside each image', async () => {
    const files = INDICES.flatMap((index) => [
      `${getClass(index)}/${index}.jpg`,
      [`${getClass(index)}/${index}.json`, JSON.stringify({ shape_type: ['polygon', 'circle'][index % 2] })],
    ]);
    expect((await importTestFiles(files)).records[0].label).toBe('boot');
  });

  it('raise no question if they are a text file whose names fit several images', async () => {
    const { question, records } = await importTestFiles([
      'a/0.jpg',
      'a/1.jpg',
      'b/0.jpg',
      'b/1.jpg',
      ['classes.txt', '0 a\n1 b'],
    ]);
    expect([question, records[0].label]).toEqual([undefined, 'a']);
  });

  it('give one record for all boxes of an image', async () => {
    const rows = range(24).map((index) => ({
      filename: IMAGES[index >> 1],
      class: getClass(index >> 1),
      xmin: 7 * index,
    }));
    expect((await importRows(rows, IMAGES)).records).toHaveLength(12);
  });

  it('are listed with the reason if they are not used', async () => {
    const { table, unusedFiles, records } = await importProducts(
      (index) => ({ label: getClass(index), title: 'A shoe' }),
      ['costs.csv', 'month,sum\nMay,3'],
      ['sizes.csv', 'photo,size\np1.jpg,S'],
      ['p0.txt', '1 0.5 0.5 0.25 0.75\n'],
      ['notes.txt', 'Ask Ann about these.'],
      ['terms.pdf', '%PDF'],
    );
    expect([...table.unusedTables, ...unusedFiles]).toEqual(
      Object.entries({
        'costs.csv': 'No column names',
        'sizes.csv': 'columns differ',
        'notes.txt': 'No image has its name',
        'p0.txt': 'box coordinates',
        'terms.pdf': 'not an image',
      }).map(([path, reason]) => ({ path, reason: expect.stringContaining(reason) })),
    );
    expect(records[0].text).toBeUndefined();
  });
});
