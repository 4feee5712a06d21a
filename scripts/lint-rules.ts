// The project's own oxlint rules. The built-in ones match unresolved specifiers, with no negative lookahead.
import path from 'node:path';
import type { RuleTester } from 'oxlint/plugins-dev';

type Rule = Parameters<RuleTester['run']>[1];

/** Data flows down these rows, so a directory imports only from the rows above its own. */
export const LAYERS = [
  ['math'],
  ['text', 'vision'],
  ['pretrained'],
  ['dataset'],
  ['evaluate'],
  ['learn'],
  ['pipeline'],
  ['formats'],
  ['storage', 'sample'],
  ['services'],
  ['workspace'],
  ['platform'],
  ['library'],
  ['app', 'command'],
];
/** The modules outside app/ from which it may import values: the workspace and the pure helpers. */
const APP_VALUE_IMPORTS = [
  /^(workspace|evaluate|text)\//,
  /^math\/(arrays|matrix|random|identity)\.ts$/,
  /^dataset\/(paths|record|limits|annotations)\.ts$/,
  /^pipeline\/(presets|run\.ts$)/,
  /^pretrained\/catalogue\.ts$/,
];
const SOURCE_DIRECTORY = path.join(import.meta.dirname, '../src');

const getLayerIndex = (directory: string) => LAYERS.findIndex((layer) => layer.includes(directory));

/** `importer` is relative to src/. Returns nothing if the import is allowed. */
function findImportError(importer: string, specifier: string, isTypeOnly: boolean): string | undefined {
  const [directory] = importer.split('/');
  if (getLayerIndex(directory) < 0) return `Add ${directory} to LAYERS in scripts/lint-rules.ts.`;
  if (!specifier.startsWith('.')) {
    const isAllowed = directory === 'app' || (directory === 'workspace' && specifier === 'zustand/vanilla');
    const isUiLibrary = /^(react|zustand|@mantine)\b/.test(specifier);
    return isUiLibrary && !isAllowed ? `Only app/ may import ${specifier}.` : undefined;
  }

  const imported = path.posix.join(importer, '..', specifier);
  const [importedDirectory] = imported.split('/');
  if (importedDirectory === directory) return undefined;
  const importedLayerIndex = getLayerIndex(importedDirectory);
  if (importedLayerIndex < 0 || importedLayerIndex >= getLayerIndex(directory)) {
    return `${directory}/ may import only from the layers above it, not ${imported}.`;
  }
  if (directory !== 'app' || isTypeOnly || APP_VALUE_IMPORTS.some((pattern) => pattern.test(imported))) {
    return undefined;
  }
  if (importedDirectory !== 'platform') return `app/ may import only types from ${imported}. Call the workspace.`;
  return importer === 'app/store.ts' ? undefined : 'Only app/store.ts may import values from platform/.';
}

const layers: Rule = {
  create(context) {
    const importer = path.relative(SOURCE_DIRECTORY, context.filename).replaceAll(path.sep, '/');
    function checkImport(source: { type: string; range: [number, number] } | null, isTypeOnly: boolean) {
      if (!source || !('value' in source) || typeof source.value !== 'string') return;
      const message = findImportError(importer, source.value, isTypeOnly);
      if (message) context.report({ node: source, message });
    }
    return {
      ImportDeclaration: (node) => checkImport(node.source, node.importKind === 'type'),
      ExportNamedDeclaration: (node) => checkImport(node.source, node.exportKind === 'type'),
      ExportAllDeclaration: (node) => checkImport(node.source, node.exportKind === 'type'),
      ImportExpression: (node) => checkImport(node.source, false),
      TSImportType: (node) => checkImport(node.source, true),
    };
  },
};

const NONSTANDARD_NAME = /[a-z]Of$|(^|_)(MOST|LEAST)_(?!SQUARES)|_AT_ONCE$/;
/** The node types that declare a name, and the property that holds it. */
const DECLARED_NAMES = [
  ':matches(VariableDeclarator, FunctionDeclaration) > Identifier.id',
  ':matches(MethodDefinition, PropertyDefinition, TSMethodSignature, TSPropertySignature) > Identifier.key',
].join(', ');

const standardNames: Rule = {
  create: (context) => ({
    [DECLARED_NAMES](node) {
      const name = context.sourceCode.getText(node).replace(/\W.*/s, '');
      if (!NONSTANDARD_NAME.test(name)) return;
      context.report({ node, message: `Rename ${name}: write getRow, not rowOf, and MAX_, MIN_ or _CONCURRENCY.` });
    },
  }),
};

export default { meta: { name: 'sightwords' }, rules: { layers, 'standard-names': standardNames } };
