import { Button } from '@mantine/core';
import { IconFilePlus, IconFolderPlus } from '@tabler/icons-react';
import { useMemo, useState } from 'react';
import {
  findDescribingRun,
  hasOneImagePerRecord,
  hasOwnSplit,
  listClassFacets,
  listExclusionFacets,
  listSplitFacets,
  listWarningFacets,
  removeExcludedMembers,
} from '../../workspace/facets.ts';
import { Fatal } from '../components/Fatal.tsx';
import { FilePicker } from '../components/FilePicker.tsx';
import { Notices } from '../components/Notices.tsx';
import { Panel } from '../components/Panel.tsx';
import { UndoRedo } from '../components/ReviewTools.tsx';
import { Screen, SideBySide } from '../components/Screen.tsx';
import { formatCount, formatInteger } from '../format.ts';
import { SaveButton } from '../hand-ins/SaveButton.tsx';
import { loadOnDemand } from '../on-demand.tsx';
import { ImportProgress } from '../start/ImportProgress.tsx';
import { setParams, useRoute } from '../state/route.ts';
import {
  dispatch,
  useExclusions,
  useIsImporting,
  useLabelEdits,
  useProject,
  useWorkspace,
  workspace,
} from '../store.ts';
import { ConflictsCallout, ConflictsDialog } from './Conflicts.tsx';
import { DataGallery } from './DataGallery.tsx';
import { FacetList } from './FacetList.tsx';
import { ImportPanel } from './ImportPanel.tsx';

const ColumnsDialog = loadOnDemand(async () => (await import('./ColumnsDialog.tsx')).ColumnsDialog);

export function DataScreen() {
  const dataset = useProject((project) => project.dataset);
  const { records } = dataset;
  const isImporting = useIsImporting();
  const error = useWorkspace((state) => state.importError);
  const params = useRoute((route) => route.params);
  const labels = useLabelEdits(dataset);
  const [isChoosingColumns, setIsChoosingColumns] = useState(false);
  const [isChoosingValues, setIsChoosingValues] = useState(false);
  const run = useProject(findDescribingRun);
  const splitRun = run && hasOwnSplit(run) ? run : undefined;

  const exclusions = useExclusions(dataset);
  const classes = useMemo(
    () => removeExcludedMembers(listClassFacets(records, labels), records, exclusions),
    [records, labels, exclusions],
  );
  const splits = useMemo(
    () => removeExcludedMembers(listSplitFacets(records, splitRun), records, exclusions),
    [records, splitRun, exclusions],
  );
  const warnings = useMemo(
    () => [
      ...removeExcludedMembers(listWarningFacets(dataset, run, exclusions), records, exclusions),
      ...listExclusionFacets(records, exclusions),
    ],
    [dataset, records, run, exclusions],
  );
  const excludedCount = warnings.find(({ id }) => id === 'excluded')?.members.length;
  const [warning, label, split] = [
    warnings.find(({ id }) => id === params.get('show')),
    classes.find(({ id }) => id === params.get('class')),
    splits.find(({ id }) => id === params.get('split')),
  ];
  const selectedFacets = useMemo(
    () => [warning, label, split].flatMap((facet) => facet ?? []),
    [warning, label, split],
  );
  const textCount = useMemo(() => records.filter(({ text }) => text).length, [records]);
  const noun = useMemo(() => (hasOneImagePerRecord(dataset) ? 'image' : 'record'), [dataset]);
  const classCount = classes.filter(({ id }) => id).length;
  const summary = [
    noun === 'record' && formatCount(records.length, 'record'),
    formatCount(dataset.images.length, 'image'),
    classCount > 0 && formatCount(classCount, 'class', 'classes'),
    textCount > 0 && `${noun === 'record' ? formatCount(textCount, noun) : formatInteger(textCount)} with text`,
    excludedCount && `${formatInteger(excludedCount)} excluded`,
  ];

  return (
    <Screen
      title="Data"
      summary={isImporting ? <ImportProgress /> : summary.filter(Boolean).join(' · ')}
      actions={<DataButtons />}
    >
      {error && (
        <Fatal title="Nothing was changed" onClose={() => workspace.cancelImport()}>
          {error}
        </Fatal>
      )}
      {dataset.question && (
        <Fatal title="One question before you run">
          {dataset.question}{' '}
          <Button size="compact-sm" ml={4} onClick={() => setIsChoosingColumns(true)}>
            Choose columns
          </Button>
        </Fatal>
      )}
      <ConflictsCallout dataset={dataset} onOpen={() => setIsChoosingValues(true)} />
      <Notices notices={dataset.notices} />
      <SideBySide
        narrow
        side={
          <>
            <ImportPanel
              dataset={dataset}
              run={run}
              onChooseColumns={() => setIsChoosingColumns(true)}
              onChooseValues={() => setIsChoosingValues(true)}
            />
            {classes.length > 0 && (
              <Panel title="Classes">
                <FacetList facets={classes} selected={label} onSelect={(id) => setParams({ class: id })} />
              </Panel>
            )}
            {classes.length + splits.length > 0 && (
              <Panel
                title="Split"
                help={
                  splits.length === 0
                    ? 'None came with the files. Learning categories makes one.'
                    : splitRun && `As run ${splitRun.number} used it.`
                }
              >
                {splits.length > 0 && (
                  <FacetList
                    facets={splits}
                    selected={split}
                    total={records.length}
                    onSelect={(id) => setParams({ split: id })}
                  />
                )}
              </Panel>
            )}
            {warnings.length > 0 && (
              <Panel title="Worth a look">
                <FacetList
                  facets={warnings}
                  selected={warning}
                  total={records.length}
                  onSelect={(id) =>
                    setParams({ show: id, ...(id === 'excluded' && { class: undefined, split: undefined }) })
                  }
                />
              </Panel>
            )}
          </>
        }
      >
        <DataGallery
          dataset={dataset}
          facets={selectedFacets}
          noun={noun}
          onClear={() => setParams({ show: undefined, class: undefined, split: undefined })}
        />
      </SideBySide>
      {isChoosingColumns && dataset.table && (
        <ColumnsDialog dataset={dataset} mapping={dataset.table} onClose={() => setIsChoosingColumns(false)} />
      )}
      {isChoosingValues && (
        <ConflictsDialog key={dataset.revision} dataset={dataset} onClose={() => setIsChoosingValues(false)} />
      )}
    </Screen>
  );
}

function DataButtons() {
  const disabled = useIsImporting();
  const shared = {
    variant: 'default',
    size: 'xs',
    disabled,
    onFiles: (files: File[]) => dispatch(workspace.addFiles(files)),
  };
  return (
    <>
      <UndoRedo />
      <FilePicker directory label="Add a folder" leftSection={<IconFolderPlus size={15} aria-hidden />} {...shared} />
      <FilePicker multiple label="Add files" leftSection={<IconFilePlus size={15} aria-hidden />} {...shared} />
      <SaveButton variant="default" disabled={disabled} createFile={workspace.exportDataset}>
        Export data set
      </SaveButton>
    </>
  );
}
