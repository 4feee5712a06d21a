// Writes the licences of all bundled code and fonts. Vite's `build.license` misses workers and the service worker.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin, Rolldown } from 'vite';

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
  readonly author?: string | { name: string };
}

const FILE_NAME = 'THIRD-PARTY-NOTICES.txt';
/** The service worker and the kernels are compiled outside Vite, with parts of these. */
const UNBUNDLED_PACKAGES = [
  'workbox-core',
  'workbox-precaching',
  'workbox-routing',
  'workbox-strategies',
  'assemblyscript',
];
const SEPARATOR = `\n\n${'='.repeat(80)}\n\n`;
const PREFACE = `Sightwords includes the software and fonts below. Each package's source is at the address under its name.

HEIC images are decoded by libheif (https://github.com/strukturag/libheif) and libde265
(https://github.com/strukturag/libde265), under the GNU LGPL, version 3. They come from libheif-js, unmodified, and
are in assets/heic-*.js. To use another version, replace that package in the source of Sightwords and build it again.`;

/** `collect` goes into the workers' builds, which end before `emit` runs in the page's. */
export function createNoticePlugins(): { collect: Plugin; emit: Plugin } {
  const directories = new Set(
    UNBUNDLED_PACKAGES.map((name) => fileURLToPath(new URL(`../node_modules/${name}`, import.meta.url))),
  );
  function collectPackages(bundle: Rolldown.OutputBundle): void {
    for (const file of Object.values(bundle)) {
      for (const path of file.type === 'chunk' ? file.moduleIds : file.originalFileNames) {
        const directory = /^(?!\0)(.*\/)?node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
        if (directory) directories.add(directory);
      }
    }
  }
  return {
    collect: { name: 'collect-notices', generateBundle: (_, bundle) => collectPackages(bundle) },
    emit: {
      name: 'emit-notices',
      generateBundle(_, bundle) {
        collectPackages(bundle);
        const notices = [...new Set([...directories].map(formatNotice))].sort();
        this.emitFile({ type: 'asset', fileName: FILE_NAME, source: `${[PREFACE, ...notices].join(SEPARATOR)}\n` });
      },
    },
  };
}

function formatNotice(directory: string): string {
  const { name, version, license, author } = JSON.parse(
    readFileSync(join(directory, 'package.json'), 'utf8'),
  ) as Manifest;
  const paths = readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => join(directory, entry.name));
  // The wrapper's licence is not that of the library inside it.
  const libheifPath = join(directory, 'libheif-wasm/LICENSE');
  if (existsSync(libheifPath)) paths.push(libheifPath);
  if (!license && paths.length === 0)
    throw new Error(`Package ${name} has neither a licence field nor a licence file.`);
  const texts = paths.map((path) => readFileSync(path, 'utf8').trim());
  if (texts.length === 0)
    texts.push(`It has no licence file. The terms are at https://spdx.org/licenses/${license}.html`);
  const authorName = typeof author === 'object' ? author.name : author;
  const heading = [
    `${name} ${version}${license ? ` (${license})` : ''}`,
    `https://www.npmjs.com/package/${name}/v/${version}`,
    ...(authorName ? [`By ${authorName}`] : []),
  ];
  return [heading.join('\n'), ...new Set(texts)].join('\n\n');
}
