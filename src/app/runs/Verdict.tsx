import { Text } from '@mantine/core';
import { useMemo } from 'react';
import { RESAMPLE_COUNT } from '../../evaluate/bootstrap.ts';
import { isSignificant, type PairedDifference } from '../../evaluate/paired.ts';
import { isJobRun, type JobRun, type Run } from '../../pipeline/run.ts';
import { METRIC_NAMES } from '../../workspace/metrics/categories.ts';
import { getLabelSources } from '../../workspace/metrics/comparison.ts';
import { compareAttributeRuns, compareCategoryRuns } from '../../workspace/metrics/paired-comparison.ts';
import { PagedTable } from '../components/PagedTable.tsx';
import { Panel } from '../components/Panel.tsx';
import { formatCount, formatDecimal, formatInteger } from '../format.ts';
import { useProject, useRelevanceSources } from '../store.ts';
import { useAsyncValue } from '../use-async-value.ts';

interface Pair<Compared extends Run> {
  before: Compared;
  after: Compared;
}

function formatSigned(value: number, digits: number): string {
  const magnitude = formatDecimal(Math.abs(value), digits);
  return Number(magnitude) > 0 ? `${value < 0 ? '−' : '+'}${magnitude}` : magnitude;
}

const formatPoints = (fraction: number) => formatSigned(100 * fraction, 1);
const formatPrecision = (value: number) => formatSigned(value, 3);
const formatPValue = (pValue: number) => (pValue < 0.0001 ? 'p < 0.0001' : `p = ${Number(pValue.toPrecision(2))}`);
/** The least that a bootstrap can give, where no resample is beyond 0, is only an upper bound. */
const formatResampledPValue = (pValue: number) =>
  pValue < 2 / RESAMPLE_COUNT ? `p < ${2 / RESAMPLE_COUNT}` : formatPValue(pValue);

function Headline({ before, after, comparison }: Pair<Run> & { comparison: PairedDifference }) {
  const isBetter = comparison.difference > 0;
  const isClear = isSignificant(comparison);
  return (
    <Text fz="lg" fw={650} lts="-0.02em" lh={1.2} c={isClear ? `var(--${isBetter ? 'right' : 'wrong'})` : undefined}>
      {isClear
        ? `Run ${after.number} is ${isBetter ? 'better' : 'worse'} than run ${before.number}`
        : `No clear difference between run ${before.number} and run ${after.number}`}
    </Text>
  );
}

const describeChance = (comparison: PairedDifference) =>
  isSignificant(comparison) ? 'Chance is unlikely to explain that.' : 'Chance alone could explain that.';

function Explanation({ children }: { children: string }) {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  );
}

function CategoryVerdict({ before, after }: Pair<JobRun<'categories'>>) {
  const project = useProject(({ dataset, annotations }) => ({ dataset, annotations }));
  const comparison = useMemo(
    () => compareCategoryRuns(before, after, getLabelSources(project, after)),
    [before, after, project],
  );
  if (!comparison) return <Explanation>These runs tested no labelled image in common for the same column.</Explanation>;
  const { metric, difference, interval, pValue, total, groupCount, winCount, lossCount } = comparison;
  const { effectiveWinCount, effectiveLossCount } = comparison;
  return (
    <>
      <Headline {...{ before, after, comparison }} />
      <Text size="sm">
        Of {formatCount(total, 'image')} that both tested
        {groupCount < total && ` (${formatInteger(groupCount)} distinct)`}, run {after.number} is better on{' '}
        {formatInteger(winCount)} and worse on {formatInteger(lossCount)}. {METRIC_NAMES[metric]} changes by{' '}
        <strong>{formatPoints(difference)} points</strong> (95% interval {formatPoints(interval.low)} to{' '}
        {formatPoints(interval.high)}). {winCount + lossCount > 0 && describeChance(comparison)}
      </Text>
      <Text size="xs" c="dimmed">
        McNemar’s exact test: {formatPValue(pValue)}.
        {(effectiveWinCount !== winCount || effectiveLossCount !== lossCount) &&
          ` It counts ${formatInteger(effectiveWinCount)} against ${formatInteger(effectiveLossCount)}, which is what these changes are worth as independent images of equal weight.`}
      </Text>
    </>
  );
}

function AttributeVerdict({ before, after }: Pair<JobRun<'attributes'>>) {
  const sources = useRelevanceSources(after.dataset);
  const { value, error } = useAsyncValue(
    [before, after, sources.annotations, sources.groundTruth],
    async () => ({ comparison: await compareAttributeRuns(before, after, sources) }),
    { isCached: true, isQueued: true },
  );
  if (!value) return <Explanation>{error ?? 'Resampling the judged images…'}</Explanation>;
  const { comparison } = value;
  if (!comparison)
    return (
      <Explanation>
        A verdict needs a term that both runs have, with enough judged images. Mark some under Attributes, or use a
        truth file.
      </Explanation>
    );
  const { difference, interval, pValue, groupCount, terms } = comparison;
  return (
    <>
      <Headline {...{ before, after, comparison }} />
      <Text size="sm">
        {terms.length > 1
          ? `The mean average precision of these ${terms.length} terms`
          : `The average precision for ${terms[0].name}`}{' '}
        changes by <strong>{formatPrecision(difference)}</strong> (95% interval {formatPrecision(interval.low)} to{' '}
        {formatPrecision(interval.high)}). {difference !== 0 && describeChance(comparison)}
      </Text>
      <Text size="xs" c="dimmed">
        Paired bootstrap, with {formatInteger(RESAMPLE_COUNT)} resamples of{' '}
        {formatCount(groupCount, 'distinct judged image')}: {formatResampledPValue(pValue)}.
      </Text>
      {terms.length > 1 && (
        <PagedTable
          label="Change by term"
          columns={['Term', 'Change', '95% interval', 'Uncorrected test']}
          rows={terms}
          getCells={(term) => [
            term.name,
            formatPrecision(term.difference),
            `${formatPrecision(term.interval.low)} to ${formatPrecision(term.interval.high)}`,
            formatResampledPValue(term.pValue),
          ]}
        />
      )}
    </>
  );
}

/** Nothing for the jobs that have no metric to test. */
export function Verdict({ before, after }: Pair<Run>) {
  const content =
    isJobRun(before, 'categories') && isJobRun(after, 'categories') ? (
      <CategoryVerdict {...{ before, after }} />
    ) : (
      isJobRun(before, 'attributes') && isJobRun(after, 'attributes') && <AttributeVerdict {...{ before, after }} />
    );
  return content && <Panel title="Verdict">{content}</Panel>;
}
