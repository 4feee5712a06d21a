import path from 'node:path';
import { RuleTester } from 'oxlint/plugins-dev';
import { describe, test } from 'vitest';
import plugin from './lint-rules.ts';

RuleTester.describe = describe;
RuleTester.it = test;

const createCase = ([file, code]) => ({
  name: `${file}: ${code}`,
  filename: path.join(import.meta.dirname, '../src', file),
  code,
});
const testRule = (name, valid, invalid) =>
  new RuleTester().run(name, plugin.rules[name], {
    valid: valid.map(createCase),
    invalid: invalid.map((entry) => ({ ...createCase(entry), errors: 1 })),
  });

testRule(
  'layers',
  [
    ['learn/svm/a.ts', "import { a } from '../../math/arrays.ts'"],
    ['workspace/a.ts', "import { a } from 'zustand/vanilla'"],
    ['app/a.ts', "import { a } from 'react'"],
    ['app/a.ts', "import { a } from '../workspace/a.ts'"],
    ['app/a.ts', "import { a } from '../pipeline/presets.ts'"],
    ['app/a.ts', "import type { A } from '../storage/a.ts'"],
    ['app/data/a.ts', "import { a } from '../storage/a.ts'"],
    ['app/store.ts', "import { a } from '../platform/browser/a.ts'"],
  ],
  [
    ['math/a.ts', "import type { A } from '../learn/a.ts'"],
    ['math/a.ts', "type A = import('../learn/a.ts').A"],
    ['text/a.ts', "export * from '../vision/a.ts'"],
    ['workspace/a.ts', "import('../platform/inline.ts')"],
    ['workspace/a.ts', "import { a } from 'zustand'"],
    ['pipeline/a.ts', "import { a } from 'zustand/vanilla'"],
    ['platform/a.ts', "import { a } from '@mantine/core'"],
    ['learn/a.ts', "import { a } from '../testing/a.ts'"],
    ['app/a.ts', "import { a } from '../math/vectors.ts'"],
    ['app/a.ts', "export { a } from '../storage/a.ts'"],
    ['app/a.ts', "import { a } from '../platform/browser/a.ts'"],
    ['app/store.ts', "import { a } from '../storage/a.ts'"],
    ['unlisted/a.ts', "import { a } from '../math/arrays.ts'"],
  ],
);

testRule(
  'standard-names',
  [
    ['a.ts', 'const getRow = () => [].indexOf(0)'],
    ['a.ts', 'const MAX_ROWS = 1, ALMOST_ONE = 0.99, LEAST_SQUARES = 1'],
  ],
  [
    ['a.ts', 'function rowOf() {}'],
    ['a.ts', 'const rowOf: Getter = () => 0'],
    ['a.ts', 'class A { rowOf() {} }'],
    ['a.ts', 'const MOST_ROWS = 1'],
    ['a.ts', 'const FILES_AT_ONCE = 1'],
  ],
);
