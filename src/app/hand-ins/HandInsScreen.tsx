import { Anchor, SegmentedControl, Stack, Text } from '@mantine/core';
import { IconFileText } from '@tabler/icons-react';
import type { Run, ScoredRun } from '../../pipeline/run.ts';
import { getSelectedRuns } from '../../workspace/history.ts';
import { TermTabs } from '../attributes/TermTabs.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { Panel } from '../components/Panel.tsx';
import { Screen, SideBySide } from '../components/Screen.tsx';
import { AwaitingRun } from '../shell/AwaitingRun.tsx';
import { getScreenLink, SCREEN_OF_JOB, SCREEN_TITLES, setParams, useRoute } from '../state/route.ts';
import { useProject } from '../store.ts';
import { SweepView } from '../sweep/SweepView.tsx';
import { ExchangePanel } from './ExchangePanel.tsx';
import { RankedPanel } from './RankedPanel.tsx';
import { ReportPanel, ReportTextPanel } from './report/ReportPanel.tsx';
import { VocabularyPanels } from './VocabularyPanels.tsx';

const [REPORT, SWEEP, EXCHANGE] = ['Report and pages', 'Sweep a setting', 'Other tools'];

const isScored = (run: Run): run is ScoredRun => run.result.job === 'categories' || run.result.job === 'attributes';

export function HandInsScreen() {
  const selectedRuns = useProject(getSelectedRuns);
  const params = useRoute((route) => route.params);
  const run =
    selectedRuns.find(({ result }) => result.job === params.get('job')) ??
    selectedRuns.find(isScored) ??
    selectedRuns.at(0);
  if (!run) {
    return (
      <AwaitingRun title="Hand-ins">
        <EmptyState title="Nothing to hand in yet" icon={IconFileText}>
          Choose a recipe and press Run. Its report, ranked web pages, sweeps and files for other tools then appear
          here.
        </EmptyState>
      </AwaitingRun>
    );
  }
  const tabs = isScored(run) ? [REPORT, ...(run.model.predictionsFile ? [] : [SWEEP]), EXCHANGE] : [EXCHANGE];
  const tab = tabs.find((name) => name === params.get('tab')) ?? tabs[0];
  const jobOptions = selectedRuns.map(({ result }) => ({
    value: result.job,
    label: SCREEN_TITLES[SCREEN_OF_JOB[result.job]],
  }));
  const jobChoice = jobOptions.length > 1 && (
    <SegmentedControl
      size="xs"
      aria-label="Results"
      data={jobOptions}
      value={run.result.job}
      onChange={(job) => setParams({ job })}
    />
  );
  const reportKey = `${run.dataset.id} ${run.model.recipe.id}`;
  return (
    <Screen title="Hand-ins" summary="Write up the results, or take them to other tools." actions={jobChoice}>
      <TermTabs label="Hand-ins" names={tabs} current={tab} onChange={(tab) => setParams({ tab })}>
        {isScored(run) && tab === REPORT && (
          <SideBySide
            key={reportKey}
            narrow
            side={
              <>
                <ReportTextPanel run={run} />
                <RankedPanel run={run} />
              </>
            }
          >
            <ReportPanel run={run} />
          </SideBySide>
        )}
        {isScored(run) && tab === SWEEP && <SweepView key={run.id} run={run} />}
        {tab === EXCHANGE && (
          <Stack gap={12} maw={720}>
            {run.result.job === 'fill' && (
              <Panel title="The filled sheet">
                <Text size="sm">
                  Check and save it under{' '}
                  <Anchor inherit underline="always" href={getScreenLink('fill')}>
                    Fill in
                  </Anchor>
                  . Reports, ranked pages and sweeps describe categories and attributes.
                </Text>
              </Panel>
            )}
            <ExchangePanel run={run} />
            <VocabularyPanels run={run} />
          </Stack>
        )}
      </TermTabs>
    </Screen>
  );
}
