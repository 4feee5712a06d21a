import { Button, Stack } from '@mantine/core';
import { IconCircleCheck, IconTags } from '@tabler/icons-react';
import { useMemo } from 'react';
import type { JobRun } from '../../../pipeline/run.ts';
import { findDuplicateRun, findLabelErrors } from '../../../workspace/explore/label-errors.ts';
import type { Scope } from '../../../workspace/explore/scope.ts';
import { describeTrainingOverlap } from '../../../workspace/metrics/rankings.ts';
import { withSetting } from '../../../workspace/recipes.ts';
import { CategoryGallery } from '../../categories/CategoryGallery.tsx';
import { EmptyState } from '../../components/EmptyState.tsx';
import { Notices } from '../../components/Notices.tsx';
import { Panel } from '../../components/Panel.tsx';
import { TextButton } from '../../components/TextButton.tsx';
import { formatCount, formatInteger } from '../../format.ts';
import { SaveButton } from '../../hand-ins/SaveButton.tsx';
import { navigate } from '../../state/route.ts';
import { dispatch, useIsBusy, workspace } from '../../store.ts';
import classes from '../explore.module.css';
import { WithNeighbours } from '../WithNeighbours.tsx';
import { Duplicates } from './Duplicates.tsx';

const STALE_NOTICE = 'The data has changed since these labels were checked. Press Run to check all of it.';

export function AuditView({ scope }: { scope: Scope }) {
  const { dataset, categories } = scope;
  const duplicateRun = findDuplicateRun(scope);
  return (
    <div className={classes.split}>
      {categories ? (
        <LabelErrors run={categories} isStale={categories.dataset.revision !== dataset.revision} />
      ) : (
        <Panel fill>
          <EmptyState
            title="Wrong labels show once categories are learned"
            icon={IconTags}
            actions={<Button onClick={() => navigate('categories')}>Go to Categories</Button>}
          >
            Each label is checked by a model that has not seen the image. Learn the categories, then come back.
          </EmptyState>
        </Panel>
      )}
      {duplicateRun ? (
        <Duplicates scope={scope} run={duplicateRun} />
      ) : (
        <WithNeighbours key={dataset.revision} dataset={dataset}>
          {(run) => <Duplicates {...{ scope, run }} />}
        </WithNeighbours>
      )}
    </div>
  );
}

function LabelErrors({ run, isStale }: { run: JobRun<'categories'>; isStale: boolean }) {
  const { model, result, applied } = run;
  const isBusy = useIsBusy();
  const { order, checkedCount } = useMemo(() => findLabelErrors(run), [run]);
  const checker = applied && !model.trainingImageHashes ? 'The model' : 'A model that had not seen the images';
  const help = `${checker} disputes ${formatInteger(order.length)} of ${formatCount(checkedCount, 'label')}. Wrong labels gather at the top, and its own mistakes further down. Y takes its class, in bold; N gives another label, or none.`;

  const crossValidate = () =>
    isBusy || dispatch(workspace.runRecipe(withSetting(model.recipe, ['evaluation', 'crossValidate'], true)));
  const notice = applied
    ? describeTrainingOverlap(run)
    : !result.crossValidated && (
        <>
          Only the test images have been checked.{' '}
          <TextButton onClick={crossValidate}>Cross-validate to check the training images too</TextButton>
        </>
      );
  return (
    <Stack gap="sm" mih={0}>
      <Notices notices={[isStale && STALE_NOTICE, notice].filter(Boolean)} />
      <CategoryGallery
        run={run}
        listing={{ title: 'Labels in doubt', order, help: order.length > 0 ? help : '' }}
        actions={
          order.length > 0 && (
            <SaveButton
              size="compact-xs"
              variant="default"
              aria-label="Save as CSV: labels in doubt"
              createFile={(options) => workspace.exportLabelErrors(run, options)}
            >
              Save as CSV
            </SaveButton>
          )
        }
        empty={
          <EmptyState title={checkedCount > 0 ? 'No label is in doubt' : 'No label was checked'} icon={IconCircleCheck}>
            {checkedCount > 0 && 'The model agrees with every label that it checked. '}Look over the duplicates next.
          </EmptyState>
        }
      />
    </Stack>
  );
}
