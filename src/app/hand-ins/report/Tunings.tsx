import type { Tuning } from '../../../learn/learner.ts';
import type { ScoredRun } from '../../../pipeline/run.ts';
import { MAX_DETAILED_OUTPUTS } from '../../../workspace/reports/reports.ts';
import { formatDecimal, formatPercent } from '../../format.ts';
import { Table } from './Table.tsx';

const MAX_HALF_WIDTH_COLUMNS = 7;

/** For version 1 runs, which recorded no rule. */
const DEFAULT_RULE = 'Each choice was scored on training images that were kept out of its fit.';

/** A model from a file has lost its tuning grids, but each of its SVMs knows its own C and gamma. */
function SvmParameters({ run: { model } }: { run: ScoredRun }) {
  const machines = model.targets.flatMap(({ classifier }) =>
    classifier.kind === 'kernel-svm' ? classifier.model.machines : [],
  );
  if (machines.length === 0) return null;
  const rows = machines.map(({ cost, gamma }, output) => [
    model.outputs[output],
    `C ${cost}${gamma ? `, gamma ${gamma}` : ''}`,
  ]);
  return (
    <>
      <h2>Tuning</h2>
      <Table columns={['For', 'Chosen']} rows={rows} />
    </>
  );
}

/** Every chosen setting, and the first few grids. */
export function Tunings({ run }: { run: ScoredRun }) {
  const { tunings } = run.result;
  if (tunings.length === 0) return <SvmParameters run={run} />;
  const rules = new Set(tunings.map(({ rule = DEFAULT_RULE }) => rule));
  const getOutputName = ({ output }: Tuning) => (output === undefined ? 'All' : run.model.outputs[output]);
  const choices = tunings.map((tuning) => {
    const {
      rows,
      columns,
      values,
      metric,
      chosen: [row, column],
    } = tuning;
    const choice = `${rows.name} ${rows.values[row]}, ${columns.name} ${columns.values[column]}`;
    return [getOutputName(tuning), choice, metric, formatPercent(values[row][column], 1)];
  });
  return (
    <>
      <h2>Tuning</h2>
      <p>{[...rules].join(' ')}</p>
      <Table columns={['For', 'Chosen', 'By', 'Score']} rows={choices} />
      <div className="pair">
        {tunings.slice(0, MAX_DETAILED_OUTPUTS).map((tuning, index) => (
          <figure
            key={index}
            style={tuning.columns.values.length > MAX_HALF_WIDTH_COLUMNS ? { gridColumn: 'span 2' } : undefined}
          >
            <Table
              className="tuning"
              caption={`${getOutputName(tuning)}: ${tuning.metric.toLowerCase()} (%). Rows: ${tuning.rows.name}; columns: ${tuning.columns.name}.`}
              columns={[tuning.rows.name, ...tuning.columns.values]}
              rows={tuning.values.map((values, row) => [
                tuning.rows.values[row],
                ...values.map((value) => formatDecimal(100 * value, 1)),
              ])}
              chosen={tuning.chosen}
            />
          </figure>
        ))}
      </div>
    </>
  );
}
