import { NativeSelect } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { JobRun } from '../../pipeline/run.ts';
import { compareNaturally, getCategoryMetrics, type VariantMetrics } from '../../workspace/metrics/categories.ts';
import { saveCsv, toPercentCell } from '../charts/ChartFrame.tsx';
import { IconButton } from '../components/IconButton.tsx';
import { PagedTable } from '../components/PagedTable.tsx';
import { Panel } from '../components/Panel.tsx';
import { TextButton } from '../components/TextButton.tsx';
import { formatInteger, formatPercent, formatPercentRange } from '../format.ts';
import { showView, type View } from './views.ts';

const SORT_OPTIONS = [
  { value: 'name', label: 'By name' },
  { value: 'recall', label: 'Lowest recall first' },
  { value: 'precision', label: 'Lowest precision first' },
];

interface Props {
  run: JobRun<'categories'>;
  variant: VariantMetrics;
  current?: string;
}

export function ClassTable({ run, variant, current }: Props) {
  const { classes, unlabelled } = getCategoryMetrics(run);
  const [sortKey, setSortKey] = useState('name');
  const rows = useMemo(() => {
    const byClass = classes.map((name, index) => ({ name, ...variant.classMetrics[index], unlabelledCount: 0 }));
    for (const row of unlabelled)
      if (variant.predicted[row] >= 0 && !run.result.isNovel?.[row]) byClass[variant.predicted[row]].unlabelledCount++;
    return sortKey === 'recall' || sortKey === 'precision'
      ? byClass.sort((a, b) => (a[sortKey] || 0) - (b[sortKey] || 0))
      : byClass.sort((a, b) => compareNaturally(a.name, b.name));
  }, [run, classes, unlabelled, variant, sortKey]);

  const [hasMetrics, hasUnlabelled] = [variant.total > 0, unlabelled.length > 0];
  const renderLink = (view: View, text: ReactNode) => <TextButton onClick={() => showView(view)}>{text}</TextButton>;
  const saveTable = () =>
    saveCsv('Classes', [
      [
        'Class',
        'Images',
        'Precision (%)',
        'Recall (%)',
        'Unlabelled, predicted as it',
        'Recall from (%)',
        'Recall to (%)',
        'F1 (%)',
      ],
      ...rows.map(({ name, support, precision, recall, f1, interval, unlabelledCount }) => [
        name,
        support,
        toPercentCell(precision),
        toPercentCell(recall),
        unlabelledCount,
        toPercentCell(interval?.low ?? NaN),
        toPercentCell(interval?.high ?? NaN),
        toPercentCell(f1),
      ]),
    ]);
  const actions = (
    <>
      {hasMetrics && (
        <NativeSelect
          size="xs"
          aria-label="Order of the classes"
          data={SORT_OPTIONS}
          value={sortKey}
          onChange={({ currentTarget }) => setSortKey(currentTarget.value)}
        />
      )}
      <IconButton label="Save the classes as CSV" icon={IconDownload} onClick={() => void saveTable()} />
    </>
  );
  return (
    <Panel
      title="Classes"
      help={
        hasMetrics &&
        'Precision: how often this prediction is right. Recall: how much of the class is found, with its interval. F1 joins the two.'
      }
      actions={actions}
    >
      <PagedTable
        label="Figures by class"
        columns={[
          'Class',
          ...(hasMetrics ? ['Images', 'Precision', 'Recall', '95% interval', 'F1'] : []),
          ...(hasUnlabelled ? ['Predictions'] : []),
        ]}
        rows={rows}
        current={rows.find(({ name }) => name === current)}
        getCells={({ name, support, precision, recall, f1, interval, unlabelledCount }) => [
          renderLink({ rank: name }, name),
          ...(hasMetrics
            ? [
                renderLink({ is: name }, formatInteger(support)),
                renderLink({ as: name }, formatPercent(precision, 1)),
                renderLink({ is: name }, formatPercent(recall, 1)),
                interval ? formatPercentRange(interval) : formatPercent(NaN),
                formatPercent(f1, 1),
              ]
            : []),
          ...(hasUnlabelled ? [renderLink({ list: 'unlabelled', as: name }, formatInteger(unlabelledCount))] : []),
        ]}
      />
    </Panel>
  );
}
