import { NativeSelect, SegmentedControl, Text } from '@mantine/core';
import { IconArrowsDiff } from '@tabler/icons-react';
import { useMemo, useState } from 'react';
import type { Run } from '../../pipeline/run.ts';
import { arePeers } from '../../workspace/history.ts';
import { listChanges } from '../../workspace/metrics/comparison-changes.ts';
import { getCurrentLabels, getLabelSources } from '../../workspace/metrics/comparison.ts';
import { CaptionText } from '../components/Caption.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { Gallery } from '../components/Gallery.tsx';
import { Panel } from '../components/Panel.tsx';
import { useProject } from '../store.ts';

/** From the first of the compared runs to the last. */
export function ChangedImages({ compared }: { compared: readonly Run[] }) {
  const [before, after] = [compared[0], compared[compared.length - 1]];
  const [requestedName, setRequestedName] = useState('');
  const project = useProject(({ dataset, annotations }) => ({ dataset, annotations }));
  const labels = useMemo(() => getCurrentLabels(after, getLabelSources(project, after)), [project, after]);
  const changes = useMemo(
    () => (before !== after && arePeers(before, after) ? listChanges(before, after, labels) : []),
    [before, after, labels],
  );
  const change = changes.find(({ name }) => name === requestedName) ?? changes.at(0);
  const list = useMemo(() => change?.compute(), [change]);
  if (!change || !list) {
    return (
      <Panel fill>
        <EmptyState title="See which images change" icon={IconArrowsDiff}>
          {before === after
            ? 'Change a setting or retrain, and run again. Then tick two runs above.'
            : 'Tick runs that did the same job on the same images, with a term in common.'}
        </EmptyState>
      </Panel>
    );
  }

  const { records, result } = after;
  const isCategories = result.job === 'categories';
  const caption = (row: number) => {
    const [from, to, label] = [list.describeBefore(row), list.describeAfter(row), labels[row]];
    const [sign, colour] = label === to ? ['✓', 'var(--right)'] : ['✗', 'var(--wrong)'];
    return (
      <>
        <Text fz={12} fw={600} lh="inherit" truncate title={`${from} → ${to}`}>
          {from} → {to}
        </Text>
        {isCategories && label === undefined && <CaptionText>no label</CaptionText>}
        {isCategories && label !== undefined && (
          <Text fz={11} lh="inherit" truncate c={colour}>
            {sign} labelled {label}
          </Text>
        )}
      </>
    );
  };
  const selectProps = {
    size: 'xs',
    'aria-label': 'Changes shown',
    data: changes.map(({ name }) => name),
    value: change.name,
  };
  const tools = isCategories ? (
    <SegmentedControl {...selectProps} transitionDuration={0} onChange={setRequestedName} />
  ) : (
    <NativeSelect {...selectProps} onChange={({ currentTarget }) => setRequestedName(currentTarget.value)} />
  );
  return (
    <Panel
      fill
      title={`From run ${before.number} to run ${after.number}`}
      help={
        isCategories &&
        result.crossValidated &&
        '“All changes” has training images too, by their cross-validated predictions.'
      }
      actions={tools}
    >
      <Gallery
        key={change.name}
        dataset={after.dataset}
        {...{ records, caption }}
        order={list.order}
        label="Images that changed"
        captionLines={isCategories ? 2 : 1}
        empty={<EmptyState title="No image changed in this way">Choose another list, or tick other runs.</EmptyState>}
      />
    </Panel>
  );
}
