// The public data sets, and larger or differently packed directories made from them.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import pMap from 'p-map';
import Papa from 'papaparse';
import sharp from 'sharp';
import writeExcelFile from 'write-excel-file/node';
import { range } from '../../src/math/arrays.ts';
import { createRandom } from '../../src/math/random.ts';
import { requireSharedData } from '../../src/testing/shared-data.ts';

const temporaryRoot = mkdtempSync(join(tmpdir(), 'sightwords-bench-'));
process.once('exit', () => rmSync(temporaryRoot, { recursive: true, force: true }));

type FileEntry = [path: string, content: string | Uint8Array];
type Files = Iterable<FileEntry>;

export function createTemporaryDirectory(files: Files = []): string {
  const directory = mkdtempSync(join(temporaryRoot, 'directory-'));
  for (const [path, content] of files) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

/** Identical files are decoded once, so each copy gets trailing bytes of its own, which a decoder ignores. */
export const createDistinctCopy = (jpeg: Uint8Array, name: string) => Buffer.concat([jpeg, Buffer.from(name)]);

export function* readBags() {
  const directory = requireSharedData('bags');
  for (const name of readdirSync(directory).filter((file) => file.endsWith('.jpg'))) {
    const text = readFileSync(join(directory, name.replace('img_', 'descr_').replace('.jpg', '.txt')), 'utf8');
    yield { name, text, label: name.split('_')[2], bytes: readFileSync(join(directory, name)) };
  }
}

/** `count` bags with their text, in class directories. The bags repeat where `count` exceeds their number. */
export function* generateBagFiles(count: number): Files {
  const bags = [...readBags()];
  for (let index = 0; index < count; index++) {
    const { label, bytes, text } = bags[index % bags.length];
    const stem = `${label}/${index}`;
    yield [`${stem}.jpg`, createDistinctCopy(bytes, stem)];
    yield [`${stem}.txt`, text];
  }
}

export const createBagDirectory = (count: number) => createTemporaryDirectory(generateBagFiles(count));

const BAG_SIDE = 280;

/** Each class is one bag. Its images are random crops at the original size, which are not near-duplicates. */
export async function createCropDirectory(classCount: number, cropCount: number): Promise<string> {
  const bags = [...readBags()];
  const random = createRandom(1);
  const createCrop = async (index: number): Promise<FileEntry> => {
    const [width, height] = range(2).map(() => 160 + random.below(100));
    const area = { width, height, left: random.below(BAG_SIDE - width), top: random.below(BAG_SIDE - height) };
    const crop = sharp(bags[index % classCount].bytes)
      .extract(area)
      .resize(BAG_SIDE, BAG_SIDE, { fit: 'fill' });
    return [`class${index % classCount}/${index}.jpg`, await crop.jpeg().toBuffer()];
  };
  return createTemporaryDirectory(await pMap(range(classCount * cropCount), createCrop, { concurrency: 4 }));
}

/** Replaces the text files in `files` with one table. */
export function* moveTextToTable(files: Files): Files {
  const rows = [['image', 'description']];
  for (const [path, content] of files) {
    if (typeof content === 'string') rows.push([path.replace('.txt', '.jpg'), content]);
    else yield [path, content];
  }
  yield ['products.csv', Papa.unparse(rows)];
}

export const CATALOGUE_COPY_COUNTS = [1, 8];

type Product = Record<'image_name' | 'name' | 'product_type' | 'color' | 'keywords', string>;

/** The catalogue's products `copyCount` times over, each copy with image paths of its own. */
function listProducts(copyCount: number): Product[] {
  const table = readFileSync(requireSharedData('catalogue/products.csv'), 'utf8');
  const { data } = Papa.parse<Product>(table, { header: true, skipEmptyLines: true });
  return range(copyCount).flatMap((copyIndex) =>
    data.map((product) => ({ ...product, image_name: `${copyIndex}/${product.image_name}` })),
  );
}

async function writeCatalogue(products: Product[], rows: string[][], isWorkbook: boolean): Promise<string> {
  return createTemporaryDirectory([
    ...products.map(({ image_name: path }): FileEntry => [
      path,
      createDistinctCopy(readFileSync(requireSharedData(`catalogue/images/${basename(path)}`)), path),
    ]),
    isWorkbook ? ['products.xlsx', await writeExcelFile(rows).toBuffer()] : ['products.csv', Papa.unparse(rows)],
  ]);
}

/** The whole catalogue, with its table as a workbook. */
export function createCatalogueDirectory(copyCount: number): Promise<string> {
  const products = listProducts(copyCount);
  return writeCatalogue(
    products,
    [Object.keys(products[0]), ...products.map((product) => Object.values(product))],
    true,
  );
}

const findWord = (text: string, pattern: RegExp) => pattern.exec(text)?.[0] ?? 'other';

/** The catalogue has the first two columns. The rest are derived, for their cost and not for their meaning. */
const SHEET_COLUMNS: Record<string, (product: Product) => string> = {
  colour: ({ color }) => color,
  category: ({ product_type: type }) => type,
  audience: ({ name }) => findWord(name, /\b(women|men|boy|girl|unisex)/),
  maker: ({ name }) => findWord(name, /\b(amazonbasics|find|rivet|solimo|stone|essentials)\b/),
  material: ({ name, keywords }) => findWord(`${name} ${keywords}`, /\b(leather|wood|metal|cotton|steel|plastic)/),
  style: ({ name, keywords }) => findWord(`${name} ${keywords}`, /\b(modern|classic|casual|vintage|sport)/),
  occasion: ({ keywords }) => findWord(keywords, /\b(office|party|travel|outdoor|home|gift)/),
  tone: ({ color }) => (/black|brown|navy|grey/.test(color) ? 'dark' : 'light'),
  warmth: ({ color }) => (/red|brown|tan|gold|orange|pink|beige/.test(color) ? 'warm' : 'cool'),
  department: ({ product_type: type }) => (/shoe|boot|sandal/.test(type) ? 'footwear' : 'general'),
};
export const SHEET_COLUMN_NAMES = Object.keys(SHEET_COLUMNS);
const GIVEN_FRACTION = 0.25;

interface SheetOptions {
  readonly copyCount?: number;
  readonly columnCount?: number;
  /** Rows beyond the catalogue's copies repeat its text, and have no image. */
  readonly rowCount?: number;
  readonly isWorkbook?: boolean;
}

/** The catalogue with gaps: each cell of the first `columnCount` of `SHEET_COLUMNS` is given at random. */
export function createSheetDirectory({
  copyCount = 1,
  columnCount = 2,
  rowCount,
  isWorkbook = false,
}: SheetOptions): Promise<string> {
  const products = listProducts(copyCount);
  const columnNames = SHEET_COLUMN_NAMES.slice(0, columnCount);
  const random = createRandom(1);
  const rows = range(rowCount ?? products.length).map((rowIndex) => {
    const product = products[rowIndex % products.length];
    const cells = columnNames.map((name) => (random.float() < GIVEN_FRACTION ? SHEET_COLUMNS[name](product) : ''));
    return [`P${rowIndex}`, rowIndex < products.length ? product.image_name : '', product.name, ...cells];
  });
  return writeCatalogue(products, [['sku', 'image', 'title', ...columnNames], ...rows], isWorkbook);
}
