import { minBy } from 'es-toolkit';
import { isZeroShotRecipe } from '../../pipeline/presets/pretrained.ts';
import type { JobRun } from '../../pipeline/run.ts';
import {
  getCategoryMetrics,
  METRIC_NAMES,
  NOVEL_CLASS_NAME,
  type VariantMetrics,
} from '../../workspace/metrics/categories.ts';
import { computeConfusionShades, HeatCells } from '../charts/HeatCells.tsx';
import { Stat, Stats } from '../components/Stat.tsx';
import { formatCount, formatDecimal, formatInteger, formatPercent, formatPercentRange } from '../format.ts';
import { usePendingBaseline } from './use-baseline.ts';
import { showView } from './views.ts';

const THUMBNAIL_SIDE = 64;
const MAX_THUMBNAIL_CLASSES = 32;

interface Props {
  run: JobRun<'categories'>;
  variant: VariantMetrics;
}

export function Headline({ run, variant }: Props) {
  const { unlabelled, novel } = getCategoryMetrics(run);
  if (variant.total === 0 && novel.length === 0) return null;
  return (
    <Stats>
      {variant.total > 0 && <AccuracyStats {...{ run, variant }} />}
      {unlabelled.length > 0 && (
        <Stat
          label="Predictions"
          value={formatInteger(unlabelled.length)}
          onClick={() => showView({ list: 'unlabelled' })}
        >
          For the images that have no label
        </Stat>
      )}
      {novel.length > 0 && (
        <Stat label={NOVEL_CLASS_NAME} value={formatInteger(novel.length)} onClick={() => showView({ list: 'novel' })}>
          {isZeroShotRecipe(run.model.recipe) ? 'No class name fits' : 'Unlike any training image'}
        </Stat>
      )}
    </Stats>
  );
}

function AccuracyStats({ run, variant }: Props) {
  const pendingBaseline = usePendingBaseline(run);
  const { variants, classes, metric, splits, majorityClass, majorityAccuracy } = getCategoryMetrics(run);
  const hasComparisons = variants.length > 1 || pendingBaseline !== undefined;
  const cellSide = THUMBNAIL_SIDE / classes.length;
  const testedClasses = variant.classMetrics.flatMap((metrics, index) =>
    metrics.support > 0 ? { ...metrics, name: classes[index] } : [],
  );
  const smallestClass = minBy(testedClasses, ({ support }) => support);
  const metricName = METRIC_NAMES[metric];
  return (
    <>
      {variants.map((listed, index) => (
        <Stat
          key={listed.name}
          wide={hasComparisons}
          label={index > 0 ? listed.name : hasComparisons ? `${metricName}: ${listed.name.toLowerCase()}` : metricName}
          value={formatPercent(listed.accuracy, 1)}
          pressed={hasComparisons ? listed === variant : undefined}
          onClick={() => showView({ list: 'all' }, { variant: index })}
          graphic={
            hasComparisons &&
            classes.length <= MAX_THUMBNAIL_CLASSES && (
              <svg width={THUMBNAIL_SIDE} height={THUMBNAIL_SIDE} aria-hidden>
                <HeatCells shades={computeConfusionShades(listed.confusion)} width={cellSide} height={cellSide} />
              </svg>
            )
          }
        >
          <span title="With 95% confidence, the figure on more images like these lies in this range. Images of one product count once.">
            95% interval {formatPercentRange(listed.interval, 1)}
          </span>
          <br />
          {metric === 'accuracy' ? (
            <span title="The true class’s average place among the model’s guesses. 1 is perfect.">
              True class’s mean rank {formatDecimal(listed.meanRank)}
            </span>
          ) : (
            <span title="The share of all images that are right. The balanced accuracy counts each class the same instead, however rare.">
              Plain accuracy {formatPercent(listed.plainAccuracy, 1)}
            </span>
          )}
          <br />
          <span title="The mean over the classes of F1, which is the harmonic mean of precision and recall.">
            Macro-F1 {formatPercent(listed.macroF1, 1)}
          </span>
        </Stat>
      ))}
      {pendingBaseline && (
        <Stat wide label={pendingBaseline.name} value={pendingBaseline.error ? '–' : '…'}>
          {pendingBaseline.error ?? 'Still being worked out. Results downloaded now leave it out'}
        </Stat>
      )}
      {metric === 'balanced-accuracy' && smallestClass?.interval && (
        <Stat
          label={`Smallest class: ${smallestClass.name}`}
          value={formatPercent(smallestClass.recall)}
          onClick={() => showView({ is: smallestClass.name })}
        >
          95% interval {formatPercentRange(smallestClass.interval)}
          <br />
          Recall, on {formatCount(smallestClass.support, 'image')}
        </Stat>
      )}
      {splits.validation && splits.test && (
        <Stat
          label="Validation set"
          value={formatPercent(splits.validation.accuracy, 1)}
          onClick={() => showView({ list: 'validation' }, { variant: 0 })}
        >
          95% interval {formatPercentRange(splits.validation.interval, 1)}
          {run.result.tunings.some(({ source }) => source) && '. The settings were chosen on it'}
        </Stat>
      )}
      <Stat
        label="Baseline"
        value={formatPercent(majorityAccuracy, 1)}
        onClick={() => showView({ is: classes[majorityClass] })}
      >
        From always guessing the largest class, {classes[majorityClass]}
      </Stat>
      <Stat
        label="Mistakes"
        value={formatInteger(variant.total - variant.right)}
        onClick={() => showView({ list: 'wrong' })}
      >
        Out of {formatInteger(variant.total)}. Some may be wrong labels
      </Stat>
    </>
  );
}
