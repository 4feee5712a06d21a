// A recipe as a flat list of sections, each with its titled settings.
import { formatCount } from '../../dataset/limits.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import { type ComparisonRow, createComparisonRows, type NamedValue } from '../metrics/comparison.ts';
import { findMember, getJobSchema, type Schema, type Settings } from './schema.ts';

export interface Setting {
  readonly path: readonly string[];
  readonly title: string;
  readonly schema: Schema;
  readonly value: unknown;
}

/** A feature, an encoding, the learner and so on. */
interface Section {
  readonly path: readonly string[];
  readonly title: string;
  readonly description?: string;
  readonly settings: readonly Setting[];
  /** The titles that lead to it. Unlike `path` and `title`, they identify it across recipes. */
  readonly breadcrumb: readonly string[];
  /** If it is one of several kinds: the name of that choice, and the title of the kind chosen. */
  readonly choice?: readonly [name: string, kindTitle: string];
}

/** The settings that an imported vocabulary replaces. */
const CLUSTERING_SETTINGS = ['words', 'images', 'perImage', 'sampleSize'];

function isSettingUsed(name: string, { kernel, vocabulary }: Settings): boolean {
  if (name === 'gamma') return kernel !== 'linear' && kernel !== 'intersection';
  return vocabulary === undefined || !CLUSTERING_SETTINGS.includes(name);
}

interface SectionOrigin extends Pick<Section, 'path' | 'breadcrumb'> {
  readonly parentTitle?: string;
  readonly choiceName?: string;
}

function joinTitles(titles: readonly string[]): string {
  return titles.join(' › ');
}

function collectSections(union: Schema, values: Settings, origin: SectionOrigin): Section[] {
  const { path, breadcrumb, parentTitle, choiceName = joinTitles(breadcrumb) } = origin;
  const schema = findMember(union, values) ?? union;
  const settings: Setting[] = [];
  const children: Section[] = [];
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    const { items, title = name } = property;
    const [value, childPath] = [values[name], [...path, name]];
    if (name === 'id' || 'const' in property || value === undefined || !isSettingUsed(name, values)) continue;
    if (items?.oneOf) {
      const kindTitles = (value as Settings[]).map((element) => findMember(items, element)?.title ?? '');
      for (const [index, kindTitle] of kindTitles.entries()) {
        const uniqueTitle = kindTitles.indexOf(kindTitle) < index ? `${kindTitle} ${index + 1}` : kindTitle;
        const child = { path: [...childPath, `${index}`], breadcrumb: [uniqueTitle], choiceName: title };
        children.push(...collectSections(items, (value as Settings[])[index], child));
      }
    } else if (property.oneOf ?? property.properties) {
      const child = { path: childPath, breadcrumb: [...breadcrumb, title], parentTitle: schema.title };
      children.push(...collectSections(property, value as Settings, child));
    } else settings.push({ path: childPath, title, schema: property, value });
  }
  const title = [parentTitle, schema.title ?? 'General'].filter(Boolean).join(': ');
  const choice = union.oneOf && ([choiceName, schema.title ?? ''] as const);
  return [{ path, title, description: schema.description, settings, breadcrumb, choice }, ...children];
}

/** Omits the settings that have no effect. */
export function listSections(recipe: Recipe): Section[] {
  return collectSections(getJobSchema(recipe.job), recipe, { path: [], breadcrumb: [] });
}

function formatSetting(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  if (!Array.isArray(value)) return value instanceof Object ? formatSetting(Object.values(value)) : String(value);
  return Array.isArray(value[0]) ? formatCount(value.length, 'row') : value.map(formatSetting).join(', ') || 'none';
}

function listNamedValues(recipe: Recipe): NamedValue[] {
  const sections = listSections(recipe);
  const listKinds = (name: string) => sections.flatMap(({ choice }) => (choice?.[0] === name ? choice[1] : []));
  return sections.flatMap(({ choice, breadcrumb, settings }): NamedValue[] => [
    ...(choice ? [[choice[0], listKinds(choice[0]).join(', ')] as const] : []),
    ...settings.map(({ title, value }) => [joinTitles([...breadcrumb, title]), formatSetting(value)] as const),
  ]);
}

/** A setting that only one recipe has, such as another learner's, is implied by the row that names the kinds. */
export function findDifferingSettings(recipes: readonly Recipe[]): ComparisonRow[] {
  return createComparisonRows(recipes.map(listNamedValues)).filter(
    ({ name, cells }) => new Set(cells.filter((cell) => cell !== undefined || name.endsWith('vocabulary'))).size > 1,
  );
}
