// Small synthetic directories, and the two ways to give one to the page.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Locator, type Page, test } from '@playwright/test';
import jpeg from 'jpeg-js';
import { createRandom } from '../../src/math/random.ts';

const COLOURS = {
  black: [25, 25, 28],
  brown: [120, 70, 35],
  red: [200, 25, 35],
  silver: [175, 180, 190],
  gold: [220, 175, 50],
};
const SHAPES = {
  round: (x: number, y: number) => Math.hypot(x, y) < 1 && Math.hypot(x, y) > 0.35,
  checked: (x: number, y: number) =>
    Math.max(Math.abs(x), Math.abs(y)) < 1 && (Math.floor(x * 2) + Math.floor(y * 2)) % 2 === 0,
};
const SIDE = 96;

interface Product {
  /** Relative to the directory. */
  readonly path: string;
  readonly label: keyof typeof SHAPES;
  readonly colour: keyof typeof COLOURS;
  readonly text: string;
}

/** A JPEG of one shape in one colour on white. The seed sets its position, size and grain. */
export function drawImage(label: Product['label'], colour: Product['colour'], seed: number): Buffer {
  const random = createRandom(seed);
  const [centreX, centreY] = [0, 1].map(() => SIDE * (0.4 + 0.2 * random.float()));
  const radius = SIDE * (0.25 + 0.12 * random.float());
  const data = Buffer.alloc(SIDE * SIDE * 4, 255);
  for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
    if (!SHAPES[label](((pixel % SIDE) - centreX) / radius, (pixel / SIDE - centreY) / radius)) continue;
    const grain = 40 * random.float() - 20;
    data.set(
      COLOURS[colour].map((channel) => channel + grain),
      pixel * 4,
    );
  }
  return jpeg.encode({ width: SIDE, height: SIDE, data }, 85).data;
}

/** Writes files into a new directory among the test's output, and returns its path. */
export function writeDirectory(
  name: string,
  files: Iterable<readonly [path: string, content: string | Uint8Array]>,
): string {
  const directory = test.info().outputPath(name);
  for (const [file, content] of files) {
    mkdirSync(path.dirname(path.join(directory, file)), { recursive: true });
    writeFileSync(path.join(directory, file), content);
  }
  return directory;
}

/**
 * A directory in the layout of the bags: `count` images of two classes and five colours, each with a description.
 * Half of the descriptions name the colour, and half of the numbers are 500 or below, so every recipe can run.
 */
export function writeProducts({ name = 'products', count = 80, seed = 1 } = {}) {
  const products = Array.from({ length: count }, (_, index): Product => {
    const label = index % 2 ? 'round' : 'checked';
    const colour = Object.keys(COLOURS)[index % 5] as Product['colour'];
    const text = `A ${index % 4 < 2 ? colour : 'handsome'} ${label} bag with a strap.`;
    return { path: `img_bags_${label}_${501 + index - Math.ceil(count / 2)}.jpg`, label, colour, text };
  });
  const files = products.flatMap(({ path, label, colour, text }, index) => [
    [path, drawImage(label, colour, seed * 100_000 + index)] as const,
    [path.replace('img_', 'descr_').replace('.jpg', '.txt'), text] as const,
  ]);
  return { directory: writeDirectory(name, files), products };
}

export async function chooseDirectory(page: Page, directory: string, label = 'Choose folder'): Promise<void> {
  await page.getByLabel(label, { exact: true }).and(page.locator('input[type=file]')).first().setInputFiles(directory);
}

/** Drags directories or files from the disk on to `target`, as the operating system does. */
export async function dropPaths(page: Page, paths: string[], target: Locator = page.locator('body')): Promise<void> {
  const box = (await target.boundingBox())!;
  const position = { x: box.x + box.width / 2, y: box.y + Math.min(box.height / 2, 400) };
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await session.send('Input.dispatchDragEvent', {
      type,
      ...position,
      data: { items: [], files: paths, dragOperationsMask: 1 },
    });
  }
  await session.detach();
}
