import { Stack, Text } from '@mantine/core';
import { useCallback, useMemo } from 'react';
import { MIN_ANNOTATED_COUNT, MIN_RELEVANT_COUNT } from '../../evaluate/ranking.ts';
import { evaluateRanking, findTrainedRows } from '../../workspace/metrics/rankings.ts';
import { evaluateTermRankings, selectHeldOutRankings, type TermRanking } from '../../workspace/terms.ts';
import { PrecisionChart } from '../charts/PrecisionChart.tsx';
import { formatCount, formatDecimal } from '../format.ts';
import { useProject, useRelevanceSources } from '../store.ts';
import { GroundTruthControl } from './GroundTruthControl.tsx';

interface Props extends TermRanking {
  /** Called with a position in `order`. */
  onHighlight?: (position: number | undefined) => void;
}

export function TermCurve({ run, output, order, onHighlight }: Props) {
  const term = run.model.outputs[output];
  const runs = useProject((project) => project.runs);
  const sources = useRelevanceSources(run.dataset);
  const { positions, rankings: heldOutRankings } = useMemo(
    () => selectHeldOutRankings(runs, { run, output, order }),
    [runs, run, output, order],
  );
  const { rankings, annotatedCount, groundTruthCount, averagePrecisions } = useMemo(() => {
    const { relevances, ...metrics } = evaluateTermRankings(heldOutRankings, sources);
    const names = relevances.length > 1 ? ['Retrained', 'Original'] : [term];
    return { ...metrics, rankings: relevances.map((relevance, index) => ({ name: names[index], relevance })) };
  }, [heldOutRankings, sources, term]);
  const others = useMemo(() => {
    const names = run.model.outputs;
    const getRelevance = (name: string) => evaluateRanking(run, names.indexOf(name), sources).heldOutRelevance;
    return { names, getRelevance };
  }, [run, sources]);
  const highlightRank = useCallback(
    (rank?: number) => onHighlight?.(rank === undefined ? undefined : positions[rank]),
    [onHighlight, positions],
  );
  const outOfFoldCount = useMemo(
    () => findTrainedRows(run, output).intersection(new Set(heldOutRankings[0].order)).size,
    [run, output, heldOutRankings],
  );

  const basis = [
    annotatedCount > 0 && `${formatCount(annotatedCount, 'judgment')} of yours`,
    groundTruthCount > 0 && `${formatCount(groundTruthCount, 'known answer')} from ${sources.groundTruth?.name}`,
  ].filter(Boolean);
  const trainedCount = order.length - positions.length;
  const footer = (
    <Stack gap={6}>
      {averagePrecisions.length > 0 && (
        <Text size="sm">
          Average precision <strong>{formatDecimal(averagePrecisions[0])}</strong>
          {averagePrecisions.length > 1 && ` (originally ${formatDecimal(averagePrecisions[1])})`}
          <Text span size="xs" c="dimmed">
            {' '}
            over the judged images; 1 is perfect
          </Text>
        </Text>
      )}
      <Text size="xs" c="dimmed">
        {basis.length > 0
          ? `Rests on ${basis.join(' and ')}.`
          : 'Mark images right (Y) or wrong (N), or use a truth file.'}{' '}
        Unjudged images are not counted as wrong.
        {basis.length > 0 &&
          averagePrecisions.length === 0 &&
          ` An average precision needs ${MIN_ANNOTATED_COUNT} judged from the top down, with at least ${MIN_RELEVANT_COUNT} right and one wrong.`}
        {outOfFoldCount > 0 &&
          ` The curve places ${formatCount(outOfFoldCount, 'training image')} by models that had not seen them.`}
        {outOfFoldCount > 0 &&
          positions.some((position, rank) => position !== rank) &&
          ' So its ranks are not the gallery’s: point at it to see the image, or choose “In the curve’s order”.'}
        {trainedCount > 0 &&
          ` The curve leaves out ${formatCount(trainedCount, 'image')} that ${run.applied || rankings.length === 1 ? 'the model' : 'retraining'} learned from, which would flatter it.`}
      </Text>
      <GroundTruthControl dataset={run.dataset} />
    </Stack>
  );
  return <PrecisionChart subject={term} {...{ rankings, others, footer }} onHighlight={highlightRank} />;
}
