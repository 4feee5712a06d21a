import { expect, test } from 'vitest';
import { TERMS_COLUMN } from '../../dataset/annotations.ts';
import { INITIAL_PROJECT_STATE } from '../project.ts';
import { migrateFill } from './version-1-fill.ts';

const toRelevance = (byValue) =>
  new Map(Object.entries(byValue).map(([value, byId]) => [value, new Map(Object.entries(byId))]));

test('positive marks and audit answers become checked cells of their columns, and stay as they were', () => {
  const terms = {
    labels: new Map(),
    relevance: toRelevance({ red: { a: true, b: false }, suede: { a: true }, bow: { c: true } }),
    audits: toRelevance({ black: { b: true }, chain: { c: true } }),
  };
  const state = { ...INITIAL_PROJECT_STATE, annotations: new Map([['bags', new Map([[TERMS_COLUMN, terms]])]]) };
  const groups = [{ name: 'material', terms: ['suede', 'leather'], column: 'Material' }];
  const { annotations, editedRecipes } = migrateFill(state, { target: 0.8, groups }, [
    { name: 'Color', role: 'target' },
  ]);

  const cells = [...annotations.get('bags')].map(([column, { labels }]) => [column, Object.fromEntries(labels)]);
  expect(Object.fromEntries(cells)).toEqual({
    [TERMS_COLUMN]: {},
    Material: { a: 'suede' },
    Color: { a: 'red', b: 'black' },
    attributes: { c: 'bow; chain' },
  });
  expect(annotations.get('bags').get(TERMS_COLUMN)).toBe(terms);
  expect(editedRecipes.get('fill').newColumns.map(({ name }) => name)).toEqual(['Material', 'Color', 'attributes']);
});

test('a project that never used Fill in gains no recipe', () => {
  expect(migrateFill(INITIAL_PROJECT_STATE, { target: 0.9, groups: [] }, [])).toBe(INITIAL_PROJECT_STATE);
});
