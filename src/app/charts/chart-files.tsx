// Converts a chart to a self-contained file. It is rendered anew, so the window's size and theme do not show in it.
import { MantineProvider } from '@mantine/core';
import type { ReactElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';

/** Programs other than browsers do not resolve CSS variables. */
const PRINT_COLOURS = new Map([
  ['surface', '#fff'],
  ['line', '#e3e0d7'],
  ['ink', '#1d2321'],
  ['ink-soft', '#5a5f59'],
  ['accent', '#0a6e64'],
  ['wrong', '#b23c0b'],
]);
const MARGIN = 12;
/** About 300 dots per inch. */
const PNG_SCALE = 3;
/** Larger canvases fail in Safari. */
const MAX_PNG_SIDE = 4096;
/** What a name may hold, and XML may not. */
const INVALID_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** `chart` renders one `<svg>` with a width and a height. */
export function serialiseSvg(chart: ReactElement): Blob {
  const markup = renderToStaticMarkup(
    <MantineProvider forceColorScheme="light" withCssVariables={false} withGlobalClasses={false}>
      {chart}
    </MantineProvider>,
  );
  const [, size, content] = /^<svg [^>]*?viewBox="0 0 ([^"]+)"[^>]*>(.*)<\/svg>$/s.exec(markup)!;
  const [width, height] = size.split(' ').map((side) => Number(side) + 2 * MARGIN);
  // React escapes the quotes in text, so this matches only attributes.
  const printable = content
    .replaceAll(/"var\(--([\w-]+)\)"/g, (_, name: string) => `"${PRINT_COLOURS.get(name)}"`)
    .replaceAll(INVALID_XML, '\ufffd');
  const parts = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Inter, Arial, sans-serif">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})">${printable}</g></svg>\n`,
  ];
  return new Blob(parts, { type: 'image/svg+xml' });
}

export async function renderPng(chart: ReactElement): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(serialiseSvg(chart));
  try {
    await image.decode();
    const scale = Math.min(PNG_SCALE, MAX_PNG_SIDE / Math.max(image.width, image.height));
    const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
    canvas.getContext('2d')!.drawImage(image, 0, 0, canvas.width, canvas.height);
    return await canvas.convertToBlob();
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
