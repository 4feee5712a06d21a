import { type CategoryMetrics, METRIC_NAMES, type VariantMetrics } from '../../../workspace/metrics/categories.ts';
import { SPLIT_TITLES, SPLITS } from '../../categories/views.ts';
import { computeConfusionShades, CONFUSION_LEGEND } from '../../charts/HeatCells.tsx';
import { computeHeatmapLayout } from '../../charts/heatmap-layout.ts';
import type { Grid } from '../../charts/HeatmapLabels.tsx';
import { HeatmapSvg } from '../../charts/HeatmapSvg.tsx';
import { formatInteger, formatDecimal, formatPercent, formatPercentRange } from '../../format.ts';
import { Table } from './Table.tsx';

const MAX_SMALL_MATRIX_CLASSES = 6;

function Confusion({
  classes,
  variant,
  caption,
}: {
  classes: readonly string[];
  variant: VariantMetrics;
  caption: string;
}) {
  const { confusion, classMetrics } = variant;
  const shades = computeConfusionShades(confusion);
  const isSmall = classes.length <= MAX_SMALL_MATRIX_CLASSES;
  const layout = isSmall
    ? computeHeatmapLayout(classes, classes, 325, 170, false)
    : computeHeatmapLayout(classes, classes, 670, 400, false);
  const grid: Grid = {
    ...{ rowTitle: 'True class', columnTitle: 'Predicted class', rows: classes, columns: classes, shades },
    legend: CONFUSION_LEGEND,
    getCellTexts([row, column]) {
      const fraction = confusion[row][column] / classMetrics[row].support;
      return isSmall || fraction >= 0.005
        ? [formatPercent(fraction, Number(isSmall)), formatInteger(confusion[row][column])]
        : [];
    },
    describe: () => '',
  };
  return (
    <figure style={isSmall ? undefined : { gridColumn: 'span 2' }}>
      <HeatmapSvg title={caption} {...{ grid, layout }} />
    </figure>
  );
}

export function CategoryResults({ classes, variants, majorityAccuracy, majorityClass, splits }: CategoryMetrics) {
  const [main] = variants;
  if (main.total === 0) return <p>No labelled image is left to test the predictions against.</p>;
  const splitRows = SPLITS.flatMap((split) => (splits[split] ? { split, ...splits[split] } : []));
  const getCaption = ({ name }: VariantMetrics) =>
    `Confusion matrix${variants.length > 1 ? `: ${name.toLowerCase()}` : ''}`;
  return (
    <>
      <Table
        columns={['Model', 'Right', METRIC_NAMES[main.metric], '95% interval', 'Macro-F1', 'True class’s mean rank']}
        rows={variants.map(({ name, right, total, accuracy, interval, macroF1, meanRank }) => [
          name,
          `${formatInteger(right)} of ${formatInteger(total)}`,
          <strong>{formatPercent(accuracy, 1)}</strong>,
          formatPercentRange(interval, 1),
          formatPercent(macroF1, 1),
          formatDecimal(meanRank),
        ])}
      />
      <p className="soft">
        Always guessing the largest class, {classes[majorityClass]}, gives {formatPercent(majorityAccuracy, 1)}.
      </p>
      {splitRows.length > 1 && (
        <Table
          columns={['Split', 'Images', METRIC_NAMES[main.metric], '95% interval']}
          rows={splitRows.map(({ split, total, accuracy, interval }) => [
            SPLIT_TITLES[split],
            formatInteger(total),
            formatPercent(accuracy, 1),
            formatPercentRange(interval, 1),
          ])}
        />
      )}
      <div className="pair">
        {variants.map((variant) => (
          <Confusion key={variant.name} {...{ classes, variant }} caption={getCaption(variant)} />
        ))}
      </div>
      <div className="together">
        <h3>By class</h3>
        <Table
          columns={[
            'Class',
            'Images',
            'Precision',
            'Accuracy (recall)',
            '95% interval',
            ...variants.slice(1).map(({ name }) => name),
          ]}
          rows={classes.map((name, output) => [
            name,
            formatInteger(main.classMetrics[output].support),
            formatPercent(main.classMetrics[output].precision, 1),
            formatPercent(main.classMetrics[output].recall, 1),
            main.classMetrics[output].interval ? formatPercentRange(main.classMetrics[output].interval) : '–',
            ...variants.slice(1).map(({ classMetrics }) => formatPercent(classMetrics[output].recall, 1)),
          ])}
        />
      </div>
    </>
  );
}
