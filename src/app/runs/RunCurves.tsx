import { NativeSelect } from '@mantine/core';
import { useMemo, useState } from 'react';
import type { ScoredRun } from '../../pipeline/run.ts';
import { getGroundTruth } from '../../workspace/importing.ts';
import { getLabelSources } from '../../workspace/metrics/comparison.ts';
import { listSharedRankings } from '../../workspace/metrics/paired-comparison.ts';
import { PrecisionChart } from '../charts/PrecisionChart.tsx';
import { useProject } from '../store.ts';

/** A curve for each of `peers`, on the records that all of them tested. */
export function RunCurves({ peers }: { peers: readonly ScoredRun[] }) {
  const project = useProject(({ dataset, annotations, groundTruths }) => ({ dataset, annotations, groundTruths }));
  const [requestedName, setRequestedName] = useState('');
  const { names, getRelevances } = useMemo(() => {
    const groundTruth = getGroundTruth(project, peers[0].dataset);
    return listSharedRankings(peers, { ...getLabelSources(project, peers[0]), groundTruth });
  }, [peers, project]);
  const name = names.includes(requestedName) ? requestedName : names.at(0);
  const rankings = useMemo(
    () =>
      name !== undefined &&
      getRelevances(name).map((relevance, index) => ({ name: `Run ${peers[index].number}`, relevance })),
    [name, getRelevances, peers],
  );
  if (name === undefined || !rankings) return null;
  const select = (
    <NativeSelect
      size="xs"
      maw={160}
      aria-label="Term or class"
      data={names}
      value={name}
      onChange={({ currentTarget }) => setRequestedName(currentTarget.value)}
    />
  );
  return <PrecisionChart subject={name} rankings={rankings} actions={select} />;
}
