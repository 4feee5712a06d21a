// Version 1 filled columns from marks and audit answers on terms. The positive ones become checked cells.
import { type Annotations, getColumnAnnotations, TERMS_COLUMN } from '../../dataset/annotations.ts';
import { normaliseLabel } from '../../dataset/labels.ts';
import type { Column } from '../../dataset/record.ts';
import { VALUE_SEPARATOR } from '../../pipeline/fill/columns.ts';
import { PRESETS } from '../../pipeline/presets.ts';
import type { RecipeFor } from '../../pipeline/recipe.ts';
import { getColourFamily } from '../../text/weak-labels.ts';
import type { ProjectState } from '../project.ts';

export interface Version1Fill {
  target: number;
  groups: { name: string; terms: string[]; column?: string }[];
}

type NewColumn = RecipeFor<'fill'>['newColumns'][number];

/** The user's groups, then one column for the other colours and one for all remaining terms. */
function listColumns(groups: Version1Fill['groups'], terms: string[], sheetColumns: readonly Column[]): NewColumn[] {
  const own = groups.map(({ name, terms, column }) => ({ name: column ?? name, values: terms, isMultiLabel: false }));
  const ungrouped = terms.filter((term) => !own.some(({ values }) => values.includes(term)));
  const colourName = sheetColumns.find(({ name, role }) => role === 'target' && /^colou?r$/i.test(name))?.name;
  const suggested = [
    { name: colourName ?? 'colour', values: ungrouped.filter((term) => getColourFamily(term)), isMultiLabel: false },
    { name: 'attributes', values: ungrouped.filter((term) => !getColourFamily(term)), isMultiLabel: true },
  ];
  const byName = Map.groupBy([...own, ...suggested], ({ name }) => normaliseLabel(name));
  return Array.from(byName.values(), (columns) => ({
    ...columns[0],
    values: columns.flatMap(({ values }) => values),
  })).filter(({ values }) => values.length > 0);
}

function addCheckedCells(annotations: Annotations, columns: readonly NewColumn[]): Annotations {
  const { relevance, audits } = getColumnAnnotations(annotations, TERMS_COLUMN);
  const updated = new Map(annotations);
  for (const { name, values, isMultiLabel } of columns) {
    const confirmed = values.flatMap((value) =>
      [...(relevance.get(value) ?? []), ...(audits.get(value) ?? [])].flatMap(([id, isRelevant]) =>
        isRelevant ? { id, value } : [],
      ),
    );
    const cells = Array.from(
      Map.groupBy(confirmed, ({ id }) => id),
      ([id, own]) => {
        const cell = isMultiLabel ? own.map(({ value }) => value).join(VALUE_SEPARATOR) : own[0].value;
        return [id, cell] as const;
      },
    );
    const current = getColumnAnnotations(annotations, name);
    if (cells.length > 0) updated.set(name, { ...current, labels: new Map([...cells, ...current.labels]) });
  }
  return updated;
}

export function migrateFill(
  state: ProjectState,
  fill: Version1Fill | undefined,
  sheetColumns: readonly Column[],
): ProjectState {
  const preset = PRESETS.fill.recipe as RecipeFor<'fill'>;
  const confirmedTerms = [...state.annotations.values()].flatMap((annotations) => {
    const { relevance, audits } = getColumnAnnotations(annotations, TERMS_COLUMN);
    return [...relevance, ...audits].flatMap(([term, byId]) => ([...byId.values()].includes(true) ? term : []));
  });
  const newColumns = listColumns(fill?.groups ?? [], [...new Set(confirmedTerms)], sheetColumns);
  const precision = Math.min(Math.max(fill?.target ?? preset.precision, 0.5), 0.995);
  if (newColumns.length === 0 && precision === preset.precision) return state;
  return {
    ...state,
    annotations: new Map(
      Array.from(state.annotations, ([id, annotations]) => [id, addCheckedCells(annotations, newColumns)]),
    ),
    editedRecipes: new Map(state.editedRecipes).set('fill', { ...preset, precision, newColumns }),
  };
}
