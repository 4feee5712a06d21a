import { fileURLToPath } from 'node:url';
import type { Page } from '@playwright/test';
import { build } from 'vite';
import type { RgbaImage } from '../../src/vision/image.ts';
import type { Quirk } from './decoder.worker.ts';

async function buildBundle() {
  const rollupOptions = {
    input: fileURLToPath(new URL('page.ts', import.meta.url)),
    output: { entryFileNames: 'page.js' },
  };
  const built = await build({
    configFile: false,
    base: './',
    logLevel: 'silent',
    worker: { format: 'es' },
    build: { write: false, minify: false, rollupOptions },
  });
  return new Map<string, string | Uint8Array>(
    built.output.map((file) => [`/${file.fileName}`, file.code ?? file.source]),
  );
}

let bundled: ReturnType<typeof buildBundle> | undefined;

export async function applyQuirks(page: Page, quirks: Quirk[]): Promise<void> {
  await page.evaluate((quirks) => globalThis.decoder.applyQuirks(quirks), quirks);
}

/** Serves the decoder instead of the app. The returned function rejects with the decoder's error, name included. */
export async function openDecoder(page: Page, quirks: Quirk[] = []) {
  const files = await (bundled ??= buildBundle());
  await page.context().route('**/*', (route) => {
    const file = files.get(new URL(route.request().url()).pathname);
    if (file) return route.fulfill({ contentType: 'text/javascript', body: Buffer.from(file) });
    return route.fulfill({ contentType: 'text/html', body: '<script type="module" src="/page.js"></script>' });
  });
  await page.goto('./');
  await applyQuirks(page, quirks);
  return async (bytes: Uint8Array, maxSide = 10_000): Promise<RgbaImage> => {
    const { rgba, ...image } = await page.evaluate(
      async ([base64, maxSide]) => {
        const image = await globalThis.decoder
          .decodeImage({ bytes: Uint8Array.fromBase64(base64).buffer, maxSide })
          .catch((error) => {
            throw new Error(`[${error.name}] ${error.message}`);
          });
        return { ...image, rgba: image.rgba.toBase64() };
      },
      [Buffer.from(bytes).toString('base64'), maxSide] as const,
    );
    return { ...image, rgba: Buffer.from(rgba, 'base64') };
  };
}
