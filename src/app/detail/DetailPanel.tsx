import { Button, Group, Stack, Text, UnstyledButton } from '@mantine/core';
import { IconBan, IconChevronLeft, IconChevronRight, IconPhotoSearch, IconTag } from '@tabler/icons-react';
import { clamp } from 'es-toolkit';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { getLabel } from '../../dataset/annotations.ts';
import type { Dataset } from '../../dataset/dataset.ts';
import { getFileName } from '../../dataset/paths.ts';
import { type DataRecord, findRecordIndex } from '../../dataset/record.ts';
import { getNeighbourRun } from '../../workspace/explore/neighbours.ts';
import { getSelectedRuns } from '../../workspace/history.ts';
import { Dialog } from '../components/Dialog.tsx';
import { toggleExclusion } from '../components/exclusion.ts';
import { IconButton } from '../components/IconButton.tsx';
import { ColourHistogram } from '../explore/explanation/ColourHistogram.tsx';
import { ExplainedImage } from '../explore/explanation/ExplainedImage.tsx';
import { useExplanation } from '../explore/explanation/use-explanation.ts';
import { ExplanationSection } from '../explore/explanation/ExplanationSection.tsx';
import { formatInteger, getRecordName } from '../format.ts';
import { Thumbnail } from '../images/Thumbnail.tsx';
import { openLabelDialog, closeDialog, openDetail, type RecordList, useDialogs } from '../state/dialogs.ts';
import { navigate } from '../state/route.ts';
import { useExclusions, useLabelEdits, useProject } from '../store.ts';
import classes from './detail.module.css';
import { Cells, Description } from './RecordSections.tsx';
import { RunSection } from './RunSection.tsx';

/** The one panel that any record opens. */
export function DetailPanel({ position, ...list }: RecordList & { position: number }) {
  const { dataset, records, order } = list;
  const record = records[order[position]];
  const hasImage = record.images.length > 0;
  const label = getLabel(record, useLabelEdits(dataset));
  const isTopmost = useDialogs(({ labelling, excluding }) => !labelling && !excluding);
  const exclusionReason = useExclusions(dataset).get(record.id);

  const stepBy = (offset: number) => openDetail(list, clamp(position + offset, 0, order.length - 1));
  const editLabel = () => openLabelDialog({ ...list, order: [order[position]] });
  const editExclusion = () => toggleExclusion({ ...list, order: [order[position]] });
  function searchSimilar() {
    closeDialog('detail');
    navigate('explore', { like: record.id });
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return;
    if (event.key === 'ArrowLeft') stepBy(-1);
    else if (event.key === 'ArrowRight') stepBy(1);
    else if (event.key === 'l') editLabel();
    else if (event.key === 'e') editExclusion();
    else if (event.key === 'm' && hasImage) searchSimilar();
    else return;
    event.preventDefault();
  }

  const stepper = (
    <Group gap={4} ml="auto">
      <IconButton label="Previous image" icon={IconChevronLeft} onClick={() => stepBy(-1)} />
      <Text size="xs" c="dimmed" role="status">
        {formatInteger(position + 1)} of {formatInteger(order.length)}
      </Text>
      <IconButton label="Next image" icon={IconChevronRight} onClick={() => stepBy(1)} />
    </Group>
  );
  return (
    <Dialog
      title={getRecordName(record)}
      size={1100}
      closeOnEscape={isTopmost}
      onClose={() => closeDialog('detail')}
      onKeyDown={onKeyDown}
    >
      <RecordDetails {...{ dataset, record, stepper }}>
        <Button
          size="xs"
          variant="default"
          leftSection={<IconTag size={15} aria-hidden />}
          title="Change the label (L)"
          onClick={editLabel}
        >
          {label === undefined ? 'Add a label' : `Label: ${label}`}
        </Button>
        <Button
          size="xs"
          variant="default"
          leftSection={<IconPhotoSearch size={15} aria-hidden />}
          title="Find images that look like this one (M)"
          disabled={!hasImage}
          onClick={searchSimilar}
        >
          More like this
        </Button>
        <Button
          size="xs"
          variant="default"
          maw="100%"
          leftSection={<IconBan size={15} aria-hidden />}
          title="Keep it out of training, figures and exports, or restore it (E)"
          onClick={editExclusion}
        >
          {exclusionReason === undefined ? 'Exclude' : `Restore (excluded: ${exclusionReason})`}
        </Button>
      </RecordDetails>
    </Dialog>
  );
}

interface Props {
  dataset: Dataset;
  record: DataRecord;
  stepper: ReactNode;
  /** The buttons that act on the record. */
  children: ReactNode;
}

function RecordDetails({ dataset, record, stepper, children }: Props) {
  const { id, images } = record;
  const [requestedPath, setRequestedPath] = useState('');
  const imageIndex = Math.max(0, images.indexOf(requestedPath));
  const path = images.at(imageIndex);
  const runs = useProject((project) =>
    [...new Set([...getSelectedRuns(project), getNeighbourRun(project, dataset)])].flatMap((run) =>
      run?.dataset.id === dataset.id && findRecordIndex(run.records, id) >= 0 ? run : [],
    ),
  );
  const why = useExplanation(dataset, record, runs, imageIndex);
  const renderRuns = (isLeading: boolean) =>
    runs
      .filter((run) => (run === why.leading) === isLeading)
      .map((run) => <RunSection key={run.id} run={run} row={findRecordIndex(run.records, id)} />);
  return (
    <div className={classes.detail}>
      <Stack gap="xs">
        <ExplainedImage files={dataset.files} path={path} why={why}>
          {stepper}
        </ExplainedImage>
        {images.length > 1 && (
          <Group gap={6} role="group" aria-label="Images of this record">
            {images.map((other) => (
              <UnstyledButton
                key={other}
                w={56}
                className={classes.thumbnail}
                aria-label={getFileName(other)}
                aria-pressed={other === path}
                onClick={() => setRequestedPath(other)}
              >
                <Thumbnail files={dataset.files} path={other} alt="" />
              </UnstyledButton>
            ))}
          </Group>
        )}
        {path && <ColourHistogram inspection={why.inspection} />}
      </Stack>
      <Stack gap="md" className={classes.facts}>
        <Group gap="xs">
          {children}
          <Text size="xs" c="dimmed">
            {[id !== images[0] && `ID ${id}`, path?.includes('/') && path].filter(Boolean).join(' · ')}
          </Text>
        </Group>
        {renderRuns(true)}
        <ExplanationSection why={why} />
        <Description text={record.text} runs={runs} />
        <Cells dataset={dataset} record={record} />
        {renderRuns(false)}
      </Stack>
    </div>
  );
}
