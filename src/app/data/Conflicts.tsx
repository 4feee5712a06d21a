// Values that two tables, or a table and the directory names, disagree on.
import { Box, Button, Group, Radio, Stack, Text } from '@mantine/core';
import { IconArrowsSplit } from '@tabler/icons-react';
import { useState } from 'react';
import type { Dataset } from '../../dataset/dataset.ts';
import { findRecordIndex } from '../../dataset/record.ts';
import { range } from '../../math/arrays.ts';
import { resolveConflicts } from '../../workspace/importing.ts';
import { Dialog } from '../components/Dialog.tsx';
import layoutClasses from '../components/layout.module.css';
import { PagedTable } from '../components/PagedTable.tsx';
import { formatCount } from '../format.ts';
import { Thumbnail } from '../images/Thumbnail.tsx';
import { dispatch, workspace } from '../store.ts';
import classes from './data.module.css';

const MAX_EXAMPLE_LENGTH = 60;
const quoteValue = (value: string) =>
  `“${value.length > MAX_EXAMPLE_LENGTH ? `${value.slice(0, MAX_EXAMPLE_LENGTH)}…` : value}”`;

export function ConflictsCallout({ dataset, onOpen }: { dataset: Dataset; onOpen: () => void }) {
  const conflicts = dataset.table?.conflicts?.filter(({ isResolved }) => !isResolved) ?? [];
  if (conflicts.length === 0) return null;
  const [{ recordId, column, options, chosenIndex }] = conflicts;
  const values = options.map(({ source, value }) => `${quoteValue(value)} in ${source}`).join(' and ');
  return (
    <div role="status" className={layoutClasses.callout}>
      <IconArrowsSplit size={18} color="var(--wrong)" aria-hidden />
      <Text component="div" size="sm" flex={1} style={{ overflowWrap: 'anywhere' }}>
        <strong>{formatCount(conflicts.length, 'value conflicts', 'values conflict')}.</strong> “{column}” of {recordId}{' '}
        is {values}. Until you choose, the value from {options[chosenIndex].source} is used.{' '}
        <Button size="compact-sm" ml={4} onClick={onOpen}>
          Compare and choose
        </Button>
      </Text>
    </div>
  );
}

export function ConflictsDialog({ dataset, onClose }: { dataset: Dataset; onClose: () => void }) {
  const { records, files } = dataset;
  const conflicts = dataset.table?.conflicts ?? [];
  const [chosenIndices, setChosenIndices] = useState(() => conflicts.map(({ chosenIndex }) => chosenIndex));
  const sources = [...new Set(conflicts.flatMap(({ options }) => options.map(({ source }) => source)))];
  const openFirst = range(conflicts.length).sort((a, b) => +conflicts[a].isResolved - +conflicts[b].isResolved);

  function chooseSource(source: string) {
    const indices = conflicts.map(({ options }) => options.findIndex((option) => option.source === source));
    setChosenIndices(indices.map((optionIndex, index) => (optionIndex < 0 ? chosenIndices[index] : optionIndex)));
  }
  function getCells(index: number) {
    const { recordId, column, options } = conflicts[index];
    const path = records[findRecordIndex(records, recordId)]?.images.at(0);
    return [
      <Group gap="xs" wrap="nowrap">
        <Box w={40} h={40} flex="none" bg="var(--sunken)" bdrs={6} style={{ overflow: 'hidden' }}>
          {path && <Thumbnail files={files} path={path} alt="" />}
        </Box>
        <span className={classes.cell}>{recordId}</span>
      </Group>,
      column,
      ...sources.map((source) => {
        const optionIndex = options.findIndex((option) => option.source === source);
        if (optionIndex < 0) return undefined;
        return (
          <Radio
            size="xs"
            name={`conflict-${index}`}
            label={options[optionIndex].value}
            checked={chosenIndices[index] === optionIndex}
            onChange={() => setChosenIndices(chosenIndices.with(index, optionIndex))}
          />
        );
      }),
    ];
  }
  function applyChoices() {
    dispatch(workspace.selectColumns(resolveConflicts(dataset, chosenIndices)));
    onClose();
  }

  return (
    <Dialog title={formatCount(conflicts.length, 'conflict')} size={860} onClose={onClose}>
      <Stack gap="sm">
        <Group gap="xs">
          {sources.map((source) => (
            <Button key={source} variant="default" size="xs" onClick={() => chooseSource(source)}>
              All from {source}
            </Button>
          ))}
          <Button size="xs" ml="auto" onClick={applyChoices}>
            Use these values
          </Button>
        </Group>
        <PagedTable
          label="Conflicts"
          columns={['Record', 'Column', ...sources.map((source) => `In ${source}`)]}
          rows={openFirst}
          getCells={getCells}
          textColumns={Infinity}
        />
      </Stack>
    </Dialog>
  );
}
