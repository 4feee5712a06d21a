import { Button, SegmentedControl, Text } from '@mantine/core';
import { IconChartGridDots } from '@tabler/icons-react';
import { useMemo, useState } from 'react';
import { getLabel } from '../../dataset/annotations.ts';
import type { Matrix } from '../../math/matrix.ts';
import { isZeroShotRecipe } from '../../pipeline/presets/pretrained.ts';
import type { JobRun } from '../../pipeline/run.ts';
import { getCategoryMetrics } from '../../workspace/metrics/categories.ts';
import { describeTrainingOverlap, evaluateRanking } from '../../workspace/metrics/rankings.ts';
import {
  areExamplesFew,
  canAddModel,
  countTypicalExamples,
  getOutputFractions,
} from '../../workspace/pretrained/usage.ts';
import { getRecipeForJob } from '../../workspace/recipes.ts';
import { TryPhoto } from '../apply/TryPhoto.tsx';
import { PrecisionChart } from '../charts/PrecisionChart.tsx';
import { TuningGrid } from '../charts/TuningGrid.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { Notices } from '../components/Notices.tsx';
import { Screen, SideBySide } from '../components/Screen.tsx';
import { TextButton } from '../components/TextButton.tsx';
import { formatCount, formatDecimal, formatInteger } from '../format.ts';
import { ReviewTools } from '../components/ReviewTools.tsx';
import { ModelUsage, RerunOffer } from '../pretrained/ModelUsage.tsx';
import { UnselectedRun } from '../runs/UnselectedRun.tsx';
import { AwaitingRun } from '../shell/AwaitingRun.tsx';
import { getScreenLink, setParams, useRoute } from '../state/route.ts';
import { dispatch, useLabelEdits, useProject, useSelectedRun, workspace } from '../store.ts';
import { CategoryGallery } from './CategoryGallery.tsx';
import { ClassNamesForm } from './ClassNamesForm.tsx';
import { ClassTable } from './ClassTable.tsx';
import { ConfusionChart } from './ConfusionChart.tsx';
import { Headline } from './Headline.tsx';
import { SplitTable } from './SplitTable.tsx';
import { createListing, parseView, showView } from './views.ts';

/** With more classes, only the tuning grid of the ranked one is shown. */
const MAX_TUNING_GRIDS = 20;

export function CategoriesScreen() {
  const run = useSelectedRun('categories');
  if (run) return <Categories run={run} />;
  return (
    <AwaitingRun title="Categories">
      <UnselectedRun job="categories">
        <NoCategories />
      </UnselectedRun>
    </AwaitingRun>
  );
}

function NoCategories() {
  const dataset = useProject((project) => project.dataset);
  const labels = useLabelEdits(dataset);
  const isZeroShot = useProject(({ recipeId }) => recipeId === 'zero-shot');
  if (!isZeroShot && dataset.records.some((record) => getLabel(record, labels))) {
    const learn = () => dispatch(workspace.runRecipe(getRecipeForJob(workspace.getProject(), 'categories')));
    return (
      <EmptyState
        title="No categories have been learned yet"
        icon={IconChartGridDots}
        actions={<Button onClick={learn}>Learn the categories</Button>}
      >
        Learn from the labelled images to see how well the classes can be told apart, and which get confused.
      </EmptyState>
    );
  }
  const labelButton = (
    <Button component="a" href={getScreenLink('fill')}>
      Label a few examples
    </Button>
  );
  return (
    <EmptyState
      title={isZeroShot ? 'Name the classes' : 'These images have no labels'}
      icon={IconChartGridDots}
      actions={
        <>
          {labelButton}
          <ClassNamesForm />
        </>
      }
    >
      Label a few examples of each class yourself, and the rest will be predicted. Labels can also come from a folder
      for each class, or from a table’s column. Or name the classes, and a pretrained model sorts the images with no
      examples.
    </EmptyState>
  );
}

function describeEvaluation(run: JobRun<'categories'>): string {
  const { isCrossValidated, variants, splits, classes, evaluatedClassCount } = getCategoryMetrics(run);
  const [{ total, groupCount }] = variants;
  if (total === 0 && isZeroShotRecipe(run.model.recipe))
    return 'Sorted by what their names mean, so the accuracy is unknown. Correct a few images and retrain to improve it.';
  if (total === 0) return 'No labelled images are left to test on, so there are predictions but no figures.';
  const details = [
    groupCount < total && `${formatInteger(groupCount)} distinct`,
    evaluatedClassCount < classes.length && `in ${formatInteger(evaluatedClassCount)} of the classes`,
  ].filter(Boolean);
  const formatImages = (noun: string) =>
    formatCount(total, noun) + (details.length > 0 ? ` (${details.join(', ')})` : '');
  if (run.applied) return `The figures rest on ${formatImages('labelled image')} of this folder.`;
  if (isCrossValidated) {
    const reason = splits.test
      ? 'A class is too small to hold out, so the figures are cross-validated'
      : 'Cross-validated figures';
    return `${reason}: each of ${formatImages('labelled image')} was scored by a model that had not seen it.`;
  }
  return `${splits.validation && !splits.test ? 'Validation' : 'Test'} figures, on ${formatImages('image')} that the model never saw.`;
}

function Categories({ run }: { run: JobRun<'categories'> }) {
  const { evaluated, tunings } = run.result;
  const { recipe } = run.model;
  const { classes, variants, leakingDuplicates } = getCategoryMetrics(run);
  const params = useRoute((route) => route.params);
  const [highlightedPosition, setHighlightedPosition] = useState<number>();
  const variantIndex = Number(params.get('variant'));
  const variant = variants[variantIndex] ?? variants[0];
  const view = useMemo(() => parseView(params, run), [params, run]);
  const listing = useMemo(() => createListing(view, run, variantIndex), [view, run, variantIndex]);

  const tabs = [...(evaluated.length > 0 ? ['Confusion'] : []), 'Classes', ...(tunings.length > 0 ? ['Tuning'] : [])];
  const tab = tabs.find((name) => name === params.get('tab')) ?? tabs[0];
  const rankedClass = view.rank ?? view.is ?? classes[0];
  const leakNotice = leakingDuplicates.length > 0 && (
    <>
      The split runs through{' '}
      <TextButton onClick={() => showView({ list: 'crossing' })}>
        {formatCount(leakingDuplicates.length, 'set')} of near-identical images
      </TextButton>
      , which flatters the test figures.
    </>
  );

  const side = (
    <>
      {tabs.length > 1 && (
        <SegmentedControl
          size="xs"
          flex="none"
          aria-label="Figures shown"
          data={tabs}
          value={tab}
          transitionDuration={0}
          onChange={(tab) => (tab === 'Classes' ? showView({ rank: rankedClass }, { tab }) : setParams({ tab }))}
        />
      )}
      {tab === 'Confusion' && <ConfusionChart {...{ classes, variant, view }} namesVariant={variants.length > 1} />}
      {tab === 'Confusion' && <SplitTable run={run} />}
      {tab === 'Classes' && evaluated.length > 0 && variant.scores && (
        <ClassCurve
          run={run}
          name={rankedClass}
          scores={variant.scores}
          onHighlight={view.rank === undefined ? undefined : setHighlightedPosition}
        />
      )}
      {tab === 'Classes' && <ClassTable {...{ run, variant }} current={view.rank ?? view.is ?? view.as} />}
      {tab === 'Tuning' &&
        tunings
          .filter(
            ({ output }) =>
              output === undefined || classes.length <= MAX_TUNING_GRIDS || classes[output] === rankedClass,
          )
          .map((tuning, index) => <TuningGrid key={index} tuning={tuning} subject={classes[tuning.output ?? -1]} />)}
    </>
  );
  const summary = `${formatCount(classes.length, 'class', 'classes')}. ${describeEvaluation(run)} ${describeTrainingOverlap(run)}`;
  return (
    <Screen
      title="Categories"
      summary={summary.trim()}
      actions={
        <>
          {!run.model.predictionsFile && <TryPhoto />}
          <ReviewTools run={run} />
        </>
      }
    >
      <Notices notices={[...(leakNotice ? [leakNotice] : []), ...run.notices]} />
      {isZeroShotRecipe(recipe) && !run.applied && <ClassNamesForm key={run.id} />}
      {canAddModel(run) && areExamplesFew(countTypicalExamples(run)) && (
        <RerunOffer modelId="dinov2-small" reason="A pretrained model usually learns more from so few examples." />
      )}
      <ModelUsage run={run} fractions={getOutputFractions(run.model, 0)} />
      <Headline {...{ run, variant }} />
      <SideBySide side={side}>
        <CategoryGallery key={listing.title} {...{ run, listing, view, highlightedPosition }} variant={variant} />
      </SideBySide>
    </Screen>
  );
}

interface ClassCurveProps {
  run: JobRun<'categories'>;
  name: string;
  /** Those of the variant that is shown. */
  scores: Matrix;
  onHighlight?: (rank?: number) => void;
}

function ClassCurve({ run, name, scores, onHighlight }: ClassCurveProps) {
  const { rankings, labelledCount, averagePrecision } = useMemo(() => {
    const ranking = evaluateRanking(run, run.model.outputs.indexOf(name), run, scores);
    const relevance = ranking.heldOutRelevance;
    return {
      rankings: [{ name, relevance }],
      labelledCount: relevance.filter((isRelevant) => isRelevant !== undefined).length,
      averagePrecision: ranking.averagePrecision,
    };
  }, [run, name, scores]);
  const others = useMemo(() => {
    const names = run.model.outputs;
    const getRelevance = (other: string) => evaluateRanking(run, names.indexOf(other), run, scores).heldOutRelevance;
    return { names, getRelevance };
  }, [run, scores]);
  const footer = (
    <Text size="xs" c="dimmed">
      Rests on the labels of {formatCount(labelledCount, 'image')}.{' '}
      {Number.isNaN(averagePrecision)
        ? 'That is too few of this class or of the others for an average precision.'
        : `Average precision, which is 1 for a perfect ranking: ${formatDecimal(averagePrecision)}.`}
    </Text>
  );
  return <PrecisionChart subject={name} {...{ rankings, others, onHighlight, footer }} />;
}
