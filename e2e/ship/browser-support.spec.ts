// Safari cannot be run here, so every built-in that the source names is looked up in MDN's compatibility data.
import path from 'node:path';
import compatibility from '@mdn/browser-compat-data' with { type: 'json' };
import { expect, test } from '@playwright/test';
import { isIdentifier, isTypeNode, type Node } from 'typescript/ast';
import { API } from 'typescript/sync';

/** docs/installing.md states these. */
const MIN_VERSIONS = { safari: 17.4, firefox: 130, chrome: 124 };
const OPTIONAL = [
  // The code detects it, and falls back to a canvas.
  /^ImageDecoder/,
  // Safari has always had it. MDN counts it from 26.4, before which it ignores page zoom.
  /^devicePixelRatio$/,
  // Without it, pretrained models run on the CPU.
  /^(GPU|Navigator(GPU)?\.gpu$)/,
  // Without it, a script that failed to load is reported with the browser's own message.
  /^PerformanceResourceTiming\.responseStatus$/,
  // Only reached through `showDirectoryPicker`, which the code detects.
  /^FileSystem(FileHandle\.createWritable$|WritableFileStream)/,
];

function listIdentifiers(node: Node, identifiers: Node[] = []): Node[] {
  if (isIdentifier(node)) identifiers.push(node);
  else if (!isTypeNode(node)) node.forEachChild((child) => void listIdentifiers(child, identifiers));
  return identifiers;
}

const findNamedAncestor = (node) => (!node || node.name ? node : findNamedAncestor(node.parent));

/** Returns names such as `Array.toSorted` and `OffscreenCanvas`. */
function listUsedBuiltIns(): Set<string> {
  using api = new API({ cwd: process.cwd() });
  const [{ program, checker }] = api.createSnapshot({ openProjects: [path.resolve('tsconfig.json')] }).getProjects();
  const symbols = program
    .getSourceFileNames()
    .filter((file) => /^src[\\/](?!testing|math.kernels|command|platform.node)/.test(path.relative('.', file)))
    .flatMap((file) => checker.getSymbolAtLocation(listIdentifiers(program.getSourceFile(file)!)));
  const names = new Set<string>();
  for (const symbol of new Set(symbols)) {
    const declaration = symbol?.declarations
      .map((handle) => handle.resolve()!)
      .find((node) => program.isSourceFileDefaultLibrary(node.getSourceFile()));
    if (!declaration) continue;
    const ownerName = findNamedAncestor(declaration.parent)?.name.text?.replace(/^Readonly|Constructor$/, '');
    names.add([ownerName, symbol!.name].filter(Boolean).join('.'));
  }
  return names;
}

function findCompatibilityEntry(name: string) {
  const [owner, member] = name.split('.');
  const { api, javascript, webassembly } = compatibility;
  const entry = api[owner] ?? javascript.builtins[owner] ?? javascript.builtins.Intl[owner] ?? api.Window[owner];
  if (!member) return entry;
  return (
    entry?.[member] ??
    entry?.[`${member}_static`] ??
    (owner === 'WebAssembly' ? webassembly.api[`${member}_static`] : undefined)
  );
}

function getFirstVersion(entry, browser: string): number {
  const [support] = [entry.__compat.support[browser]].flat();
  return support.version_removed || support.flags
    ? Infinity
    : parseFloat(`${support.version_added}`.replace('≤', '')) || Infinity;
}

test('the oldest supported browsers have every built-in that the source uses', () => {
  const { api, webassembly } = compatibility;
  const entries = new Map([...listUsedBuiltIns()].map((name) => [name, findCompatibilityEntry(name)]))
    .set('SIMD', webassembly['fixed-width-SIMD'])
    .set('module workers', api.Worker.Worker.ecmascript_modules)
    .set('import() in workers', compatibility.javascript.operators.import.worker_support)
    .set('CSS nesting', compatibility.css.selectors.nesting)
    .set('color-mix()', compatibility.css.types.color['color-mix']);
  const required = [...entries].filter(
    ([name, entry]) => entry?.__compat && !OPTIONAL.some((pattern) => pattern.test(name)),
  );
  console.log(`Looked up ${required.length} built-ins`);
  expect(required.length).toBeGreaterThan(200);
  const unsupported = Object.entries(MIN_VERSIONS).flatMap(([browser, minVersion]) =>
    required.flatMap(([name, entry]) =>
      getFirstVersion(entry, browser) > minVersion ? `${name}: ${browser} ${getFirstVersion(entry, browser)}` : [],
    ),
  );
  expect(unsupported).toEqual([]);
});
