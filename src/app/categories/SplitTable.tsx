import type { JobRun } from '../../pipeline/run.ts';
import { getCategoryMetrics, METRIC_NAMES } from '../../workspace/metrics/categories.ts';
import { PagedTable } from '../components/PagedTable.tsx';
import { Panel } from '../components/Panel.tsx';
import { TextButton } from '../components/TextButton.tsx';
import { formatInteger, formatPercent, formatPercentRange } from '../format.ts';
import { showView, SPLIT_TITLES, SPLITS } from './views.ts';

/** Shown where two or more splits have a metric. */
export function SplitTable({ run }: { run: JobRun<'categories'> }) {
  const { splits, metric } = getCategoryMetrics(run);
  const rows = SPLITS.flatMap((split) => (splits[split] ? { split, ...splits[split] } : []));
  if (rows.length < 2) return null;
  return (
    <Panel title="Figures by split">
      <PagedTable
        label="Figures by split"
        columns={['Split', 'Images', METRIC_NAMES[metric], '95% interval']}
        rows={rows}
        getCells={({ split, total, accuracy, interval }) => [
          SPLIT_TITLES[split],
          <TextButton onClick={() => showView({ list: split }, { variant: 0 })}>{formatInteger(total)}</TextButton>,
          formatPercent(accuracy, 1),
          formatPercentRange(interval),
        ]}
      />
    </Panel>
  );
}
