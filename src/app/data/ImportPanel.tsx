import { Button, NativeSelect } from '@mantine/core';
import { IconDownload, IconTable } from '@tabler/icons-react';
import { useState } from 'react';
import type { Dataset } from '../../dataset/dataset.ts';
import type { Run } from '../../pipeline/run.ts';
import { exportCsv } from '../../workspace/exports.ts';
import { Dialog } from '../components/Dialog.tsx';
import { PagedTable } from '../components/PagedTable.tsx';
import { Panel } from '../components/Panel.tsx';
import { TextButton } from '../components/TextButton.tsx';
import { formatInteger, formatCount } from '../format.ts';
import { saveFile } from '../save-file.ts';
import { dispatch, useIsImporting, workspace } from '../store.ts';
import classes from './data.module.css';

interface ProblemList {
  readonly title: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

interface Props {
  dataset: Dataset;
  /** Images are decoded by a run, so only a run knows the damaged ones. */
  run?: Run;
  onChooseColumns: () => void;
  onChooseValues: () => void;
}

const LABEL_SOURCES = [
  { value: '', label: 'Whichever fits' },
  { value: 'directories', label: 'The folder names' },
  { value: 'file names', label: 'The file names' },
  { value: 'none', label: 'Neither' },
] as const;

export function ImportPanel({ dataset, run, onChooseColumns, onChooseValues }: Props) {
  const isImporting = useIsImporting();
  const [shown, setShown] = useState<ProblemList>();
  const skipped = [...dataset.skipped, ...(run?.skipped ?? [])];
  const rowsWithoutImage = dataset.table?.rowsWithoutImage ?? [];
  const unusedFiles = [...(dataset.table?.unusedTables ?? []), ...(dataset.unusedFiles ?? [])];
  const conflicts = dataset.table?.conflicts ?? [];
  const legacyTables = dataset.tables.filter(
    ({ encoding = 'utf-8' }, index) => !encoding.startsWith('utf') && dataset.table?.rowRecordIds.has(index),
  );
  const hasLabelColumn = dataset.table?.columns.image && (dataset.table.columns.label ?? dataset.table.columns.oneHot);
  const lists: ProblemList[] = [
    {
      title: `${formatCount(skipped.length, 'file was', 'files were')} skipped`,
      columns: ['File', 'Why'],
      rows: skipped.map(({ path, reason }) => [path, reason]),
    },
    {
      title: `${formatCount(unusedFiles.length, 'file was', 'files were')} not used`,
      columns: ['File', 'Why'],
      rows: unusedFiles.map(({ path, reason }) => [path, reason]),
    },
    {
      title: `${formatCount(rowsWithoutImage.length, 'row has', 'rows have')} no image`,
      columns: ['Table', 'Row', 'Image cell', 'Why'],
      rows: rowsWithoutImage.map(({ table, row, value, reason }) => [table, formatInteger(row), value, reason]),
    },
  ];
  const columnsButton = (
    <Button
      variant="light"
      size="compact-sm"
      leftSection={<IconTable size={15} aria-hidden />}
      onClick={onChooseColumns}
    >
      Change columns
    </Button>
  );
  return (
    <Panel title="How it was read" actions={dataset.table && columnsButton}>
      <ul className={classes.sentences}>
        {dataset.layout.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
        {dataset.embeddings?.map(({ path, images, vectors }, index) => (
          <li key={index}>
            {`${path} gives embeddings of ${formatCount(vectors.cols, 'dimension')} for ${formatCount(images.filter(Boolean).length, 'image')}.`}
          </li>
        ))}
        {legacyTables.map(({ path, encoding }) => (
          <li key={path}>
            <TextButton onClick={onChooseColumns}>{`${path} was read as ${encoding}`}</TextButton>
          </li>
        ))}
        {conflicts.length > 0 && conflicts.every(({ isResolved }) => isResolved) && (
          <li>
            <TextButton
              onClick={onChooseValues}
            >{`${formatCount(conflicts.length, 'conflict was', 'conflicts were')} settled`}</TextButton>
          </li>
        )}
        {lists
          .filter(({ rows }) => rows.length > 0)
          .map((list) => (
            <li key={list.title}>
              <TextButton onClick={() => setShown(list)}>{list.title}</TextButton>
            </li>
          ))}
        {run && skipped.length === 0 && <li>No file was skipped.</li>}
      </ul>
      {!dataset.sample && (!hasLabelColumn || dataset.choices?.labelSource) && (
        <NativeSelect
          label="Take labels from folder or file names"
          size="xs"
          mt="xs"
          disabled={isImporting}
          data={LABEL_SOURCES}
          value={dataset.choices?.labelSource ?? ''}
          onChange={({ currentTarget: { selectedIndex } }) =>
            dispatch(workspace.selectColumns({ labelSource: LABEL_SOURCES[selectedIndex].value || undefined }))
          }
        />
      )}
      {shown && <ProblemsDialog {...shown} onClose={() => setShown(undefined)} />}
    </Panel>
  );
}

function ProblemsDialog({ title, columns, rows, onClose }: ProblemList & { onClose: () => void }) {
  return (
    <Dialog title={title} size="xl" onClose={onClose}>
      <PagedTable label={title} columns={columns} rows={rows} getCells={(row) => row} textColumns={columns.length} />
      <Button
        variant="default"
        size="xs"
        mt="sm"
        leftSection={<IconDownload size={15} aria-hidden />}
        onClick={() => void exportCsv([columns, ...rows]).then((blob) => saveFile('left-out.csv', blob))}
      >
        Save the list
      </Button>
    </Dialog>
  );
}
