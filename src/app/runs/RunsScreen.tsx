import { IconHistory } from '@tabler/icons-react';
import { useMemo, useState } from 'react';
import type { Run } from '../../pipeline/run.ts';
import { arePeers } from '../../workspace/history.ts';
import { EmptyState } from '../components/EmptyState.tsx';
import { Notices } from '../components/Notices.tsx';
import { OpenPredictionsButton } from '../components/OpenPredictionsButton.tsx';
import { Screen } from '../components/Screen.tsx';
import { TextButton } from '../components/TextButton.tsx';
import { setParams, useRoute } from '../state/route.ts';
import { useProject, workspace } from '../store.ts';
import { ChangedImages } from './ChangedImages.tsx';
import { Comparison } from './Comparison.tsx';
import { RunCard } from './RunCard.tsx';
import classes from './runs.module.css';

const MAX_COMPARED_RUNS = 4;

/** The latest two that can be compared, or else the latest run. */
function getDefaultComparison(runs: readonly Run[]): Run[] {
  const pairs = runs
    .toSorted((a, b) => b.time - a.time)
    .map((run) => runs.filter((peer) => arePeers(peer, run)).slice(-2));
  return pairs.find(({ length }) => length === 2) ?? pairs.at(0) ?? [];
}

export function RunsScreen() {
  const runs = useProject((project) => project.runs);
  const requestedIds = useRoute(({ params }) => params.get('compare'));
  const compared = useMemo(() => {
    const requested = runs.filter(({ id }) => requestedIds?.split(',').includes(id));
    return requested.length > 0 ? requested : getDefaultComparison(runs);
  }, [runs, requestedIds]);
  const [deleted, setDeleted] = useState<{ restore: () => void }>();

  function toggleRun(run: Run) {
    const others = compared.filter((other) => other !== run);
    // Runs of another job have nothing to compare, so checking one starts a new comparison.
    const sameJobRuns = others.filter((other) => other.result.job === run.result.job);
    const next = compared.includes(run) ? others : [...sameJobRuns.slice(1 - MAX_COMPARED_RUNS), run];
    if (next.length > 0) setParams({ compare: next.map(({ id }) => id).join() });
  }
  function restoreRun() {
    deleted?.restore();
    setDeleted(undefined);
  }
  const notice = (
    <>
      The run was deleted. <TextButton onClick={restoreRun}>Bring it back</TextButton>
    </>
  );

  return (
    <Screen
      title="Runs"
      actions={<OpenPredictionsButton />}
      summary={runs.length > 0 && `Every run is kept. Tick up to ${MAX_COMPARED_RUNS} to compare them.`}
    >
      {runs.length === 0 ? (
        <EmptyState title="No runs yet" icon={IconHistory}>
          Press Run. Each run is kept here, so that you can change a setting and see what it did.
        </EmptyState>
      ) : (
        <>
          <ul className={classes.cards} aria-label="Kept runs">
            {runs.toReversed().map((run) => (
              <RunCard
                key={run.id}
                run={run}
                compared={compared}
                onToggle={() => toggleRun(run)}
                onDelete={() => setDeleted({ restore: workspace.deleteRun(run) })}
              />
            ))}
          </ul>
          <div className={classes.comparison}>
            <Comparison compared={compared} />
            <ChangedImages compared={compared} />
          </div>
        </>
      )}
      <Notices notices={deleted ? [notice] : []} />
    </Screen>
  );
}
