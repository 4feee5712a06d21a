import { Button, Group, NativeSelect, SegmentedControl } from '@mantine/core';
import { IconPlus, IconTableExport } from '@tabler/icons-react';
import { useMemo, useState } from 'react';
import { findIndices } from '../../math/arrays.ts';
import { getAnnotations, getExclusions, getLabelEdits } from '../../workspace/annotating.ts';
import { type FillRun, getColumnViews, getPrecision } from '../../workspace/fill/cells.ts';
import { listColumnsWithGaps, listUntrainedColumns } from '../../workspace/fill/training.ts';
import { canAddModel, getColumnFractions } from '../../workspace/pretrained/usage.ts';
import { getRecipeForJob } from '../../workspace/recipes.ts';
import { EmptyState } from '../components/EmptyState.tsx';
import { Notices } from '../components/Notices.tsx';
import { UndoRedo } from '../components/ReviewTools.tsx';
import { Screen } from '../components/Screen.tsx';
import { TextButton } from '../components/TextButton.tsx';
import { ModelUsage, RerunOffer } from '../pretrained/ModelUsage.tsx';
import { AwaitingRun } from '../shell/AwaitingRun.tsx';
import { setParams, useRoute } from '../state/route.ts';
import { dispatch, useIsBusy, useProject, useSelectedRun, workspace } from '../store.ts';
import { CellQueue, QUEUES } from './CellQueue.tsx';
import { FillExports } from './FillExports.tsx';
import { NewColumnDialog } from './NewColumnDialog.tsx';
import { PrecisionSlider } from './PrecisionSlider.tsx';
import { Sheet } from './Sheet.tsx';
import { ValueGalleries } from './ValueGalleries.tsx';

const VIEW_OPTIONS = [
  { value: 'sheet', label: 'Sheet' },
  { value: 'values', label: 'By value' },
  ...Object.entries(QUEUES).map(([value, { title }]) => ({ value, label: title })),
];

/** A column that fills fewer of its gaps is offered a pretrained model. */
const MIN_GOOD_COVERAGE = 0.7;

const startFill = () => dispatch(workspace.runRecipe(getRecipeForJob(workspace.getProject(), 'fill')));

export function FillScreen() {
  const run = useSelectedRun('fill');
  return run ? <FilledSheet run={run} /> : <NothingFilled />;
}

function NewColumnButton({ initialName, isPrimary = false }: { initialName?: string; isPrimary?: boolean }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button
        size={initialName === undefined ? 'xs' : 'sm'}
        variant={isPrimary ? 'filled' : 'default'}
        disabled={useIsBusy()}
        leftSection={<IconPlus size={15} aria-hidden />}
        onClick={() => setIsOpen(true)}
      >
        New column
      </Button>
      {isOpen && <NewColumnDialog initialName={initialName} onClose={() => setIsOpen(false)} />}
    </>
  );
}

function NothingFilled() {
  const { dataset, annotations } = useProject((project) => project);
  const { newColumns } = useProject((project) => getRecipeForJob(project, 'fill'));
  const gapNames = useMemo(() => {
    return [...new Set([...listColumnsWithGaps({ dataset, annotations }), ...newColumns.map(({ name }) => name)])];
  }, [dataset, annotations, newColumns]);
  const isPile = getLabelEdits({ annotations }, dataset).size === 0 && !dataset.records.some(({ label }) => label);
  const actions = (
    <>
      {gapNames.length > 0 && <Button onClick={startFill}>Fill in the gaps</Button>}
      <NewColumnButton initialName={isPile ? dataset.labelColumn : ''} isPrimary={gapNames.length === 0} />
    </>
  );
  return (
    <AwaitingRun title="Fill in">
      <EmptyState
        title={gapNames.length > 0 ? 'There are gaps to fill' : 'Start with a column'}
        icon={IconTableExport}
        {...{ actions }}
      >
        {gapNames.length > 0
          ? `The rows that have a value teach the rest, in ${gapNames.map((name) => `“${name}”`).join(', ')}. You are asked nothing.`
          : 'Name a column, label five images of each kind, and the rest fill in. Then export the sheet, or sort the images into folders.'}
      </EmptyState>
    </AwaitingRun>
  );
}

function FilledSheet({ run }: { run: FillRun }) {
  const { dataset } = run;
  const { annotations, isOutdated, isTraining } = useProject((project) => ({
    annotations: getAnnotations(project, dataset),
    isOutdated: !run.applied && project.dataset.revision !== dataset.revision,
    isTraining: listUntrainedColumns(project, run).length > 0,
  }));
  // While the slider is dragged, only this screen follows it.
  const [draggedPrecision, setDraggedPrecision] = useState<number>();
  const precision = draggedPrecision ?? getPrecision(run);
  const views = getColumnViews(run, annotations, precision);
  const params = useRoute((route) => route.params);
  const view = views.find(({ result }) => result.column === params.get('column')) ?? views[0];
  const { column, isRepresentative } = view.result;
  const mode = VIEW_OPTIONS.find(({ value }) => value === params.get('view'))?.value ?? 'sheet';
  const exclusions = getExclusions(annotations);
  const allRows = useMemo(() => findIndices(dataset.records, ({ id }) => !exclusions.has(id)), [dataset, exclusions]);

  const notices = [
    ...run.notices,
    isOutdated && (
      <>
        The data has changed since this run.{' '}
        <TextButton onClick={() => dispatch(workspace.retrain(run))}>Fill it in again</TextButton>
      </>
    ),
    view.result.hasOnlySuggestions && mode !== 'spot-check' && (
      <>
        The values of “{column}” are only suggestions, and are not exported.{' '}
        <TextButton onClick={() => setParams({ view: 'spot-check' })}>Do a spot check</TextButton> to fill them in.
      </>
    ),
    !isRepresentative && view.point.coverage > 0 && mode !== 'spot-check' && !annotations.get(column)?.audits.size && (
      <>
        Few cells of “{column}” are given, so its estimate is rough.{' '}
        <TextButton onClick={() => setParams({ view: 'spot-check' })}>Do a spot check</TextButton> before you rely on
        it.
      </>
    ),
  ];
  const actions = (
    <>
      <UndoRedo />
      {!run.applied && <NewColumnButton />}
      <FillExports {...{ run, column }} />
    </>
  );
  const key = `${run.id} ${dataset.revision}`;
  return (
    <Screen title="Fill in" summary={isTraining && 'Learning from your changes…'} actions={actions}>
      <Group gap="xs">
        <SegmentedControl
          size="xs"
          aria-label="View"
          data={VIEW_OPTIONS}
          value={mode}
          transitionDuration={0}
          onChange={(next) => setParams({ view: next })}
        />
        {mode !== 'sheet' && views.length > 1 && (
          <NativeSelect
            size="xs"
            aria-label="Column"
            data={views.map(({ result }) => result.column)}
            value={column}
            onChange={({ currentTarget }) => setParams({ column: currentTarget.value, value: undefined })}
          />
        )}
        <PrecisionSlider
          {...{ view, precision }}
          onChange={setDraggedPrecision}
          onChangeEnd={(chosen) => {
            workspace.setFillPrecision(run, chosen);
            setDraggedPrecision(undefined);
          }}
        />
      </Group>
      {mode === 'sheet' && (
        <Sheet
          key={key}
          {...{ run, views, column }}
          order={allRows}
          label="Sheet"
          onEdit={(edits) => workspace.checkCells(run, edits)}
          onColumnChange={(name) => setParams({ column: name, value: undefined })}
        />
      )}
      {mode === 'values' && <ValueGalleries key={`${key} ${column} ${getPrecision(run)}`} {...{ run, view }} />}
      {mode in QUEUES && (
        <CellQueue
          key={`${key} ${column} ${mode}`}
          kind={mode as keyof typeof QUEUES}
          {...{ run, view, annotations }}
        />
      )}
      <Notices notices={notices.filter(Boolean)} />
      {canAddModel(run) && (!isRepresentative || view.point.coverage < MIN_GOOD_COVERAGE) && (
        <RerunOffer
          modelId="siglip-base"
          reason="A pretrained model fills more from few examples, and suggests values from their names alone."
        />
      )}
      <ModelUsage run={run} subject={column} fractions={getColumnFractions(run.model, views.indexOf(view))} />
    </Screen>
  );
}
