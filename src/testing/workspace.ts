// Small drawn directories, and shortcuts for driving a workspace in Node.
import type { InputFile } from '../dataset/import-dataset.ts';
import { range } from '../math/arrays.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { drawStripes, toPng } from './images.ts';

const COLOUR_CHANNELS = { red: 0, green: 1, blue: 2 };

export type StripeColour = keyof typeof COLOUR_CHANNELS;

/** A PNG of vertical or horizontal stripes. Each `seed` gives another image. */
export function drawStripeFile(path: string, seed: number, isVertical: boolean, colour: StripeColour): InputFile {
  const image = drawStripes(isVertical ? 0 : Math.PI / 2, seed, 40);
  for (let offset = COLOUR_CHANNELS[colour]; offset < image.rgba.length; offset += 4) image.rgba[offset] = 255;
  return { path, bytes: toPng(image) };
}

export function createTextFile(path: string, text: string): InputFile {
  return { path, bytes: new TextEncoder().encode(text) };
}

/** Class directories `vertical` and `horizontal`. Images are red or blue, and most descriptions say which. */
export function createStripeDirectory(name = 'stripes', { count = 40, firstSeed = 0 } = {}): InputFile[] {
  return range(count).flatMap((index) => {
    const [isVertical, colour] = [index % 2 === 0, index % 4 < 2 ? 'red' : 'blue'] as const;
    const stem = `${name}/${isVertical ? 'vertical' : 'horizontal'}/${firstSeed + index}`;
    return [
      drawStripeFile(`${stem}.png`, firstSeed + index, isVertical, colour),
      createTextFile(`${stem}.txt`, index % 5 === 0 ? 'Fine stripes' : `Fine ${colour} stripes`),
    ];
  });
}

export async function readResults(workspace: Workspace): Promise<unknown> {
  const { blob } = await workspace.exportResults();
  return JSON.parse(await blob.text());
}
