import { Button, SegmentedControl } from '@mantine/core';
import { useMemo } from 'react';
import { getNeighbourRun } from '../../workspace/explore/neighbours.ts';
import { createScope } from '../../workspace/explore/scope.ts';
import { getSelectedDataset } from '../../workspace/history.ts';
import { getOutputFractions } from '../../workspace/pretrained/usage.ts';
import { getRecipeForJob } from '../../workspace/recipes.ts';
import { Notices } from '../components/Notices.tsx';
import { Screen } from '../components/Screen.tsx';
import { loadOnDemand } from '../on-demand.tsx';
import { ReviewTools, UndoRedo } from '../components/ReviewTools.tsx';
import { ModelUsage } from '../pretrained/ModelUsage.tsx';
import { navigate, useRoute } from '../state/route.ts';
import { dispatch, useIsBusy, useLabelEdits, useProject, useSelectedRun, workspace } from '../store.ts';
import { SearchView } from './search/SearchView.tsx';

const VIEWS = [
  {
    value: 'search',
    label: 'Search',
    summary: 'Find images by words, by what the models see, or by example.',
    View: SearchView,
  },
  {
    value: 'map',
    label: 'Map',
    summary: 'Images that look alike lie close together.',
    View: loadOnDemand(async () => (await import('./map/MapView.tsx')).MapView),
  },
  {
    value: 'words',
    label: 'Vocabulary',
    summary: 'A visual word is a kind of patch that recurs in the images.',
    View: loadOnDemand(async () => (await import('./words/WordsView.tsx')).WordsView),
  },
  {
    value: 'audit',
    label: 'Audit',
    summary: 'Labels that look wrong, and copies of one picture.',
    View: loadOnDemand(async () => (await import('./audit/AuditView.tsx')).AuditView),
  },
];

/** In place of Retrain, until there is a categories run. */
function FirstTrainingTools({ hasLabels }: { hasLabels: boolean }) {
  const isBusy = useIsBusy();
  const trainCategories = () => dispatch(workspace.runRecipe(getRecipeForJob(workspace.getProject(), 'categories')));
  return (
    <>
      <UndoRedo />
      <Button size="xs" variant="light" disabled={isBusy || !hasLabels} onClick={trainCategories}>
        Learn from your labels
      </Button>
    </>
  );
}

export function ExploreScreen() {
  const dataset = useProject(getSelectedDataset);
  const [categories, attributes] = [useSelectedRun('categories'), useSelectedRun('attributes')];
  const fill = useSelectedRun('fill');
  const labels = useLabelEdits(dataset);
  const scope = useMemo(
    () => createScope({ dataset, categories, attributes, fill }, labels),
    [dataset, categories, attributes, fill, labels],
  );
  const requestedView = useRoute(({ params }) => params.get('view'));
  const { value, summary, View } = VIEWS.find((view) => view.value === requestedView) ?? VIEWS[0];
  const similar = useSelectedRun('similar');
  const neighbours = useProject((project) => getNeighbourRun(project, dataset));
  const isSimilarSearch = useRoute(({ params }) => params.has('like') || params.has('photo'));
  const tools = categories ? <ReviewTools run={categories} /> : <FirstTrainingTools hasLabels={labels.size > 0} />;
  const tabs = (
    <SegmentedControl
      aria-label="Way to explore"
      data={VIEWS.map(({ value, label }) => ({ value, label }))}
      value={value}
      transitionDuration={0}
      onChange={(view) => navigate('explore', { view })}
    />
  );
  return (
    <Screen
      title="Explore"
      summary={summary}
      actions={
        <>
          {(value === 'audit' || value === 'map') && tools}
          {tabs}
        </>
      }
    >
      <Notices notices={similar?.notices ?? []} />
      {neighbours && (value === 'map' || isSimilarSearch) && <ModelUsage run={neighbours} />}
      {categories && value === 'audit' && (
        <ModelUsage run={categories} fractions={getOutputFractions(categories.model, 0)} />
      )}
      <View key={value} scope={scope} />
    </Screen>
  );
}
