import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { createNoticePlugins } from './third-party-notices.ts';

const resolveModule = (path) => fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));

it('lists the packages of workers, fonts and the service worker, with their licence texts', () => {
  const { collect, emit } = createNoticePlugins();
  const moduleIds = [resolveModule('libheif-js/libheif-wasm/libheif-bundle.mjs'), '\0virtual', '/src/main.ts'];
  collect.generateBundle({}, { worker: { type: 'chunk', moduleIds } });
  const files = [];
  const font = { type: 'asset', originalFileNames: [resolveModule('@fontsource-variable/inter/files/inter.woff2')] };
  emit.generateBundle.call({ emitFile: (file) => files.push(file) }, {}, { font });
  for (const expected of [
    'GNU LESSER GENERAL PUBLIC LICENSE',
    'GNU GENERAL PUBLIC LICENSE',
    'SIL OPEN FONT LICENSE',
    'workbox-core',
  ])
    expect(files[0].source).toContain(expected);
});
