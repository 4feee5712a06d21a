import { defineConfig } from 'oxlint';
import { LAYERS } from './scripts/lint-rules.ts';

const DOM_GLOBALS = [
  ...['window', 'document', 'location', 'history', 'screen', 'localStorage', 'sessionStorage'],
  ...['alert', 'confirm', 'prompt', 'matchMedia', 'getComputedStyle', 'requestAnimationFrame', 'requestIdleCallback'],
  ...['addEventListener', 'removeEventListener', 'Worker', 'Image', 'DOMParser', 'showDirectoryPicker'],
];
const TESTS = ['**/*.test.ts', 'e2e/**'];

const directories = LAYERS.flat();
const TYPE_SAFETY_RULES = ['argument', 'assignment', 'call', 'member-access', 'return'].map(
  (name) => `typescript/no-unsafe-${name}`,
);
const setSeverity = (severity: 'error' | 'off', rules: string[]) =>
  Object.fromEntries(rules.map((rule) => [rule, severity]));

export default defineConfig({
  plugins: ['typescript', 'oxc', 'import'],
  jsPlugins: ['./scripts/lint-rules.ts'],
  options: { typeAware: true, reportUnusedDisableDirectives: 'error' },
  env: { builtin: true, browser: true, node: true },
  categories: { correctness: 'error' },
  rules: {
    ...setSeverity('error', [
      ...['no-case-declarations', 'no-empty', 'no-fallthrough', 'no-prototype-builtins', 'no-regex-spaces'],
      ...['no-useless-assignment', 'no-var', 'prefer-const', 'preserve-caught-error'],
      'import/no-cycle',
      'typescript/ban-ts-comment',
      'typescript/no-empty-object-type',
      'typescript/no-explicit-any',
      'typescript/no-import-type-side-effects',
      'typescript/no-misused-promises',
      'typescript/no-unnecessary-type-assertion',
      'typescript/no-unsafe-function-type',
      'typescript/only-throw-error',
      'typescript/prefer-promise-reject-errors',
      'typescript/require-await',
      'typescript/restrict-plus-operands',
      ...TYPE_SAFETY_RULES,
    ]),
    // The first misreads Vite's `?url` imports, and the others reject idioms that are intended here.
    ...setSeverity('off', [
      'import/default',
      'typescript/no-meaningless-void-operator',
      'typescript/no-misused-spread',
    ]),
    // Node resolves no extensions.
    'import/extensions': ['error', 'ignorePackages', { checkTypeImports: true }],
    'sightwords/standard-names': 'error',
  },
  overrides: [
    { files: ['src/**'], excludeFiles: [...TESTS, 'src/testing/**'], rules: { 'sightwords/layers': 'error' } },
    {
      files: directories.slice(0, directories.indexOf('platform')).map((directory) => `src/${directory}/**`),
      rules: { 'no-restricted-globals': ['error', { globals: DOM_GLOBALS, checkGlobalObject: true }] },
    },
    {
      files: ['src/app/**'],
      plugins: ['react'],
      // Table rows are arrays of cells, which get their keys where they are rendered.
      rules: { 'react/rules-of-hooks': 'error', 'react/unsupported-syntax': 'error', 'react/jsx-key': 'off' },
    },
    {
      // These have no type annotations.
      files: [...TESTS, 'public/**'],
      rules: setSeverity('off', [
        ...TYPE_SAFETY_RULES,
        ...['require-await', 'require-array-sort-compare', 'no-useless-default-assignment', 'unbound-method'].map(
          (name) => `typescript/${name}`,
        ),
      ]),
    },
    {
      // AssemblyScript has its own numeric types and module resolution.
      files: ['src/*/kernels/**'],
      rules: setSeverity('off', [
        ...TYPE_SAFETY_RULES,
        'typescript/no-unnecessary-type-assertion',
        'import/extensions',
      ]),
    },
    { files: ['public/check-browser.js'], rules: { 'no-var': 'off' } },
  ],
});
