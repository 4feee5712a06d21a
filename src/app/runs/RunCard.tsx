import { Badge, Button, Checkbox, Group, Text } from '@mantine/core';
import { IconTrash } from '@tabler/icons-react';
import { useMemo } from 'react';
import { PRESETS } from '../../pipeline/presets.ts';
import { isJobRun, type JobRun, type Run } from '../../pipeline/run.ts';
import { countTrainedAnnotations } from '../../workspace/annotating.ts';
import { arePeers } from '../../workspace/history.ts';
import { computeSharedAccuracies, getLabelSources, type LabelSources } from '../../workspace/metrics/comparison.ts';
import { parseRecipeId } from '../../workspace/recipes.ts';
import { IconButton } from '../components/IconButton.tsx';
import { formatCount, formatPercent } from '../format.ts';
import { navigate, SCREEN_OF_JOB } from '../state/route.ts';
import { useProject, workspace } from '../store.ts';
import classes from './runs.module.css';

const TIME_FORMAT = new Intl.DateTimeFormat('en-GB', {
  day: 'numeric',
  month: 'short',
  hour: '2-digit',
  minute: '2-digit',
});

/** `peers` are the runs that it is compared with, itself included. */
function formatHeadline(run: Run, peers: readonly Run[], sources: LabelSources): string {
  if (isJobRun(run, 'categories')) {
    const [{ metric, accuracy, total }] = computeSharedAccuracies(
      run,
      peers as JobRun<'categories'>[],
      sources,
    ).variants;
    if (total > 0) return `${formatPercent(accuracy, 1)} ${metric === 'accuracy' ? 'right' : 'balanced'}`;
  }
  if (run.result.job !== 'attributes') return formatCount(run.records.length, 'image');
  const annotationCount = countTrainedAnnotations(run);
  const terms = formatCount(run.model.outputs.length, 'term');
  return annotationCount > 0 ? `${terms}, ${formatCount(annotationCount, 'mark')}` : terms;
}

interface Props {
  run: Run;
  compared: readonly Run[];
  onToggle: () => void;
  onDelete: () => void;
}

export function RunCard({ run, compared, onToggle, onDelete }: Props) {
  const { id, number, time, dataset } = run;
  const isSelected = useProject(({ selectedRunIds }) => selectedRunIds.includes(id));
  const isCompared = compared.includes(run);
  const project = useProject(({ dataset, annotations }) => ({ dataset, annotations }));
  const headline = useMemo(() => {
    const peers = compared.includes(run) ? compared.filter((other) => arePeers(other, run)) : [run];
    return formatHeadline(run, peers, getLabelSources(project, run));
  }, [run, compared, project]);
  const preset = parseRecipeId(run.model.recipe.id);
  function showRun() {
    workspace.selectRun(run);
    navigate(SCREEN_OF_JOB[run.result.job]);
  }
  return (
    <li className={classes.card} data-compared={isCompared || undefined}>
      <Group justify="space-between" gap={4} wrap="nowrap">
        <Checkbox size="xs" fw={600} label={`Run ${number}`} checked={isCompared} onChange={onToggle} />
        <Text size="xs" c="dimmed">
          {TIME_FORMAT.format(time)}
        </Text>
      </Group>
      <Text fz="lg" fw={650} lts="-0.02em" truncate mt={4}>
        {headline}
      </Text>
      <Text size="xs" c="dimmed" truncate>
        {run.model.predictionsFile ??
          (run.applied ? `Applied to ${dataset.name}` : preset ? PRESETS[preset].title : run.model.recipe.id)}
      </Text>
      <Group gap={6} mt={6} wrap="nowrap">
        <Button size="compact-xs" variant="default" aria-label={`Show run ${number}`} onClick={showRun}>
          Show
        </Button>
        {isSelected && (
          <Badge size="sm" variant="light" tt="none">
            Current
          </Badge>
        )}
        <IconButton ml="auto" size={24} label={`Delete run ${number}`} icon={IconTrash} onClick={onDelete} />
      </Group>
    </li>
  );
}
