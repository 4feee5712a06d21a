import { Button, Group, Text } from '@mantine/core';
import { IconCircleCheck } from '@tabler/icons-react';
import { useMemo, useState } from 'react';
import type { DuplicateGroup } from '../../../pipeline/explore/label-errors.ts';
import type { Run } from '../../../pipeline/run.ts';
import { listDuplicateGroups } from '../../../workspace/explore/label-errors.ts';
import type { Scope } from '../../../workspace/explore/scope.ts';
import { EmptyState } from '../../components/EmptyState.tsx';
import { Panel } from '../../components/Panel.tsx';
import { formatCount, formatInteger, getRecordName } from '../../format.ts';
import { SaveButton } from '../../hand-ins/SaveButton.tsx';
import { useExclusions, workspace } from '../../store.ts';
import classes from '../explore.module.css';
import { ImageStrip } from '../ImageStrip.tsx';

const PAGE_SIZE = 20;
const MAX_IMAGES_PER_GROUP = 8;

export function Duplicates({ scope, run }: { scope: Scope; run: Run }) {
  const { dataset, records } = run;
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  const exclusions = useExclusions(dataset);
  const { groups, listExclusions, getLabel } = useMemo(
    () => listDuplicateGroups(scope, run, exclusions),
    [scope, run, exclusions],
  );

  function renderKeepButton(text: string, selected: readonly DuplicateGroup[]) {
    const edits = listExclusions(selected);
    return (
      edits.length > 0 && (
        <Button size="compact-xs" variant="default" onClick={() => workspace.setExclusions(dataset, edits)}>
          {text}
        </Button>
      )
    );
  }

  const renderLabelButton = (text: string, members: readonly number[], label: string) => (
    <Button
      key={text}
      size="compact-xs"
      variant="default"
      maw="100%"
      onClick={() =>
        workspace.setLabels(
          dataset,
          members.map((row) => [records[row].id, label]),
        )
      }
    >
      {text}
    </Button>
  );
  const renderCaption = (row: number) => (
    <>
      <Text span inherit fw={600}>
        {getLabel(row) ?? getRecordName(records[row])}
      </Text>
      <Text span inherit c="dimmed">
        {exclusions.has(records[row].id) ? 'excluded' : getLabel(row) === undefined ? 'no label' : records[row].split}
      </Text>
    </>
  );
  const renderGroup = ({ members, labels, crossesSplit }: DuplicateGroup, groupIndex: number) => (
    <li key={members[0]}>
      <Group gap={6} mb={6} mih={22}>
        <Text size="xs" fw={600} mr="auto" c={labels.length > 1 || crossesSplit ? 'var(--wrong)' : undefined}>
          {formatInteger(members.length)} copies
          {labels.length > 1 ? ' whose labels disagree' : crossesSplit && ' across the split'}
        </Text>
        {labels.length > 1 && (
          <Group gap={6}>
            {labels.map((label) => renderLabelButton(`All ${label}`, members.filter(getLabel), label))}
          </Group>
        )}
        {renderKeepButton('Keep one', [groups[groupIndex]])}
      </Group>
      <ImageStrip {...{ dataset, records, renderCaption }} order={members} maxCount={MAX_IMAGES_PER_GROUP} />
    </li>
  );

  if (groups.length === 0) {
    return (
      <Panel fill title="Duplicates">
        <EmptyState title="No duplicates" icon={IconCircleCheck}>
          No two images are near-identical, so there is nothing to mend here.
        </EmptyState>
      </Panel>
    );
  }
  return (
    <Panel
      fill
      title={formatCount(groups.length, 'set of duplicates', 'sets of duplicates')}
      help="Keeping one excludes its copies from training, figures and exports. No file is touched."
      actions={
        <>
          {renderKeepButton('Keep one of each', groups)}
          <SaveButton
            size="compact-xs"
            variant="default"
            aria-label="Save as CSV: duplicates"
            createFile={(options) => workspace.exportDuplicateGroups(run, options)}
          >
            Save as CSV
          </SaveButton>
        </>
      }
    >
      <div className={classes.scroller}>
        <ul className={classes.rows} aria-label="Duplicates">
          {groups.slice(0, visibleCount).map(renderGroup)}
        </ul>
        {visibleCount < groups.length && (
          <Button fullWidth size="xs" variant="light" onClick={() => setVisibleCount(visibleCount + PAGE_SIZE)}>
            Show more sets
          </Button>
        )}
      </div>
    </Panel>
  );
}
