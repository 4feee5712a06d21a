import { beforeEach, expect, it } from 'vitest';
import { getColumnAnnotations, getLabel } from '../dataset/annotations.ts';
import { INITIAL_PROJECT_STATE } from '../storage/project.ts';
import {
  getAnnotations,
  getLabelEdits,
  matchClasses,
  redoAnnotation,
  setLabels,
  setRelevance,
  undoAnnotation,
} from './annotating.ts';
import { createTestPlatform } from '../testing/platform.ts';
import { createCore } from './store.ts';

const bags = { id: 'bags', labelColumn: 'class' };
const core = createCore(createTestPlatform());

const annotate = (recordIds, isRelevant, options?) =>
  setRelevance(core, bags, { column: 'colour', value: 'red', recordIds, isRelevant, ...options });
const readAnnotations = (kind, { dataset = bags, column = 'colour' } = {}) =>
  Object.fromEntries(getColumnAnnotations(getAnnotations(core.getProject(), dataset), column)[kind].get('red') ?? []);

beforeEach(() => core.setProject({ ...INITIAL_PROJECT_STATE, id: 'project', dataset: bags, runs: [] }));

it('undoes and redoes a whole selection in one step', () => {
  annotate(['a'], true);
  annotate(['a', 'b'], false);
  undoAnnotation(core);
  expect(readAnnotations('relevance')).toEqual({ a: true });
  redoAnnotation(core);
  expect(readAnnotations('relevance')).toEqual({ a: false, b: false });
});

it('has nothing to redo after a new annotation', () => {
  annotate(['a'], true);
  undoAnnotation(core);
  annotate(['b'], true);
  redoAnnotation(core);
  expect(readAnnotations('relevance')).toEqual({ b: true });
});

it('never turns an audit annotation into one to train on', () => {
  annotate(['a'], true, { isAudit: true });
  annotate(['a', 'b'], false);
  expect([readAnnotations('audits'), readAnnotations('relevance')]).toEqual([{ a: false }, { b: false }]);
});

it('separates two datasets that share a record id, and two columns that share a value', () => {
  annotate(['a'], true);
  expect(readAnnotations('relevance', { dataset: { id: 'shoes' } })).toEqual({});
  expect(readAnnotations('relevance', { column: 'lining' })).toEqual({});
});

it('corrects, removes and restores a label', () => {
  const getLabelAfterEdit = (label) => {
    setLabels(core, bags, [['a', label]]);
    return getLabel({ id: 'a', label: 'hobo' }, getLabelEdits(core.getProject(), bags));
  };
  expect(['clutch', '', undefined].map(getLabelAfterEdit)).toEqual(['clutch', undefined, 'hobo']);
});

it('matches classes by their start, and finds an existing class in another spelling', () => {
  expect(matchClasses(['Hobo', 'Hobo bag', 'tote'], 'hob')).toEqual({ matching: ['Hobo', 'Hobo bag'] });
  expect(matchClasses(['Hobo bag', 'Hobo'], ' HOBO ').existing).toBe('Hobo');
});
