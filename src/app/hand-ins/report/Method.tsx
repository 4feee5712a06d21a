import { TERMS_COLUMN } from '../../../dataset/annotations.ts';
import type { JobRun, ScoredRun } from '../../../pipeline/run.ts';
import { describeTrainingOverlap, findWeakPositives } from '../../../workspace/metrics/rankings.ts';
import { listSections, type Setting } from '../../../workspace/settings/sections.ts';
import { formatCount, formatInteger } from '../../format.ts';
import { listMethodSteps } from './method-steps.ts';
import { Table } from './Table.tsx';

function describeSplit(run: ScoredRun): string {
  const { records, result, applied, model } = run;
  if (applied)
    return describeTrainingOverlap(run) || 'The model was trained on another collection, and saw none of these.';
  if (result.job === 'categories') {
    const trained = `${formatInteger(records.filter(({ split }) => split === 'train').length)} train the model`;
    const testCount = result.evaluated.filter((row) => records[row].split !== 'train').length;
    const basis =
      [
        testCount > 0 && `${formatInteger(testCount)} others test it`,
        testCount < result.evaluated.length && 'the figures are cross-validated on the training images',
      ]
        .filter(Boolean)
        .join(', and ') || 'none is left to test it';
    return `${trained} for ${formatCount(model.outputs.length, 'class', 'classes')}, and ${basis}.`;
  }
  const { size } = new Set(
    model.outputs.flatMap((_, output) => findWeakPositives(run as JobRun<'attributes'>, output)),
  );
  const source = model.targets.every(({ column }) => column === TERMS_COLUMN)
    ? 'descriptions give a term'
    : 'cells and descriptions give a value';
  return `The ${source} to ${formatInteger(size)}, and ${formatInteger(result.ranked.length)} are ranked.`;
}

export function Method({ run }: { run: ScoredRun }) {
  const { dataset } = run;
  const skippedCount = dataset.skipped.length + run.skipped.length;
  const hasOwnSplit = run.result.job === 'categories' && !run.applied && dataset.records.some(({ split }) => split);
  return (
    <>
      <h2>Method</h2>
      <p>
        The collection “{dataset.name}” has {formatCount(run.records.length, 'image')}
        {skippedCount > 0 && `, after leaving out ${formatCount(skippedCount, 'file')} that could not be used`}.{' '}
        {describeSplit(run)}
        {hasOwnSplit && ' The split came with the data.'}
      </p>
      <ol>
        {listMethodSteps(run.model).map(({ title, text }, index) => (
          <li key={index}>
            <strong>{title}.</strong> {text}
          </li>
        ))}
      </ol>
      {run.notices.map((notice, index) => (
        <p key={index} className="soft">
          {notice}
        </p>
      ))}
    </>
  );
}

function describeSetting({ value, path }: Setting): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (!Array.isArray(value)) return String(value);
  if (value.length === 0) return 'none';
  if (path.at(-1) === 'vocabulary') return `${formatCount(value.length, 'word')}, imported`;
  if (path.at(-1) !== 'synonyms') return value.join(', ');
  return (value as { term: string; words: string[] }[])
    .map(({ term, words }) => `${term}: ${words.join(', ')}`)
    .join('; ');
}

export function AllSettings({ run }: { run: ScoredRun }) {
  return (
    <div className="together">
      <h2>Every setting</h2>
      <div className="settings">
        {listSections(run.model.recipe).map(
          ({ path, title, settings }) =>
            settings.length > 0 && (
              <Table
                key={path.join()}
                caption={title}
                rows={settings.map((setting) => [setting.title, describeSetting(setting)])}
              />
            ),
        )}
      </div>
    </div>
  );
}
