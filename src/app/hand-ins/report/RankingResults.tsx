import { chunk } from 'es-toolkit';
import { TERMS_COLUMN } from '../../../dataset/annotations.ts';
import { computeMeanAveragePrecision, computePrecisionAtRank } from '../../../evaluate/ranking.ts';
import type { JobRun } from '../../../pipeline/run.ts';
import { findWeakPositives, type Ranking, type RelevanceSources } from '../../../workspace/metrics/rankings.ts';
import { LineChartSvg } from '../../charts/LinePlot.tsx';
import { createPrecisionPlot, createPrecisionRecallPlot } from '../../charts/precision-charts.ts';
import { formatDecimal, formatInteger, formatPercent } from '../../format.ts';
import { Table } from './Table.tsx';

const DEPTH = 200;
const TABULATED_DEPTHS = [10, 20, 50, DEPTH];
const CURVES_PER_CHART = 5;

interface Props {
  run: JobRun<'attributes'>;
  rankings: readonly Ranking[];
  sources: RelevanceSources;
}

export function TermTable({ run, rankings, sources: { annotations, groundTruth } }: Props) {
  const rows = rankings.map((ranking) => {
    const { name, output, heldOutRelevance } = ranking;
    return [
      name,
      formatInteger(findWeakPositives(run, output).length),
      formatInteger(heldOutRelevance.filter((isRelevant) => isRelevant !== undefined).length),
      ...TABULATED_DEPTHS.map((depth) => formatPercent(computePrecisionAtRank(heldOutRelevance, depth))),
      formatDecimal(ranking.averagePrecision),
    ];
  });
  const { value: meanAveragePrecision, names } = computeMeanAveragePrecision(rankings);
  const hasAnnotations = [...annotations.values()].some(({ relevance, audits }) =>
    [...relevance.values(), ...audits.values()].some(({ size }) => size > 0),
  );
  const basis = [hasAnnotations && 'the images marked in Sightwords', groundTruth?.name].filter(Boolean).join(' and ');
  return (
    <>
      <Table
        className="terms"
        columns={[
          'Term',
          run.model.targets.every(({ column }) => column === TERMS_COLUMN) ? 'Named in text' : 'Examples',
          'Judged',
          ...TABULATED_DEPTHS.map((k) => `Precision@${k}`),
          'Average precision (AP)',
        ]}
        rows={rows}
      />
      <p className="soft">
        {Number.isFinite(meanAveragePrecision)
          ? `Mean average precision ${formatDecimal(meanAveragePrecision)}, over ${names.join(', ')}. Precision rests on ${basis}. Unjudged images are not counted as wrong, and an image that the model learned from is ranked by a model that had not seen it, or left out.`
          : 'Too few ranked images have been judged for an average precision.'}
      </p>
    </>
  );
}

/** Precision by rank beside precision by recall, with several terms or classes on each. */
export function Curves({ rankings }: { rankings: readonly Ranking[] }) {
  const annotated = rankings
    .map(({ name, heldOutRelevance, averagePrecision }) => ({ name, relevance: heldOutRelevance, averagePrecision }))
    .filter(({ relevance }) => relevance.some((isRelevant) => isRelevant !== undefined));
  if (annotated.length === 0) return null;
  const nameWithPrecision = ({ name, relevance, averagePrecision }: (typeof annotated)[number]) => ({
    name: Number.isNaN(averagePrecision) ? name : `${name} (AP ${formatDecimal(averagePrecision)})`,
    relevance,
  });
  const plots = chunk(annotated, CURVES_PER_CHART).flatMap((group) => [
    createPrecisionPlot('Precision among the first k', group, DEPTH),
    createPrecisionRecallPlot('Precision and recall', group.map(nameWithPrecision)),
  ]);
  return (
    <div className="pair charts">
      {plots.map((plot, index) => (
        <figure key={index}>
          <LineChartSvg chart={plot} width={328} plotHeight={200} isStandalone />
        </figure>
      ))}
    </div>
  );
}
