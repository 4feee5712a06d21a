import { Button, Menu, Text } from '@mantine/core';
import {
  IconAdjustmentsHorizontal,
  IconChevronDown,
  IconDownload,
  IconFolder,
  IconFolderShare,
  IconHome,
  IconPlayerPlayFilled,
  IconPlayerStopFilled,
} from '@tabler/icons-react';
import type { MouseEvent } from 'react';
import { getSelectedRuns } from '../../workspace/history.ts';
import { startApply, startRun } from '../actions.ts';
import { FilePicker } from '../components/FilePicker.tsx';
import { IconButton } from '../components/IconButton.tsx';
import { formatInteger } from '../format.ts';
import { useIsAwaitingModel } from '../pretrained/use-models.ts';
import { ProjectMenuItems } from '../projects/ProjectMenuItems.tsx';
import { SaveStatus } from '../projects/SaveStatus.tsx';
import { saveFile } from '../save-file.ts';
import { openSettings } from '../state/dialogs.ts';
import { useRoute } from '../state/route.ts';
import { useIsBusy, useIsImporting, useProject, workspace } from '../store.ts';
import { useAsyncValue } from '../use-async-value.ts';
import { Logo } from './Logo.tsx';
import { ProgressLine } from './ProgressLine.tsx';
import { RecipeSelect } from './RecipeSelect.tsx';
import { SCREENS } from './screens.ts';
import classes from './shell.module.css';

export function TopBar() {
  return (
    <header className={classes.bar}>
      <Logo compact />
      <DatasetMenu />
      <RecipeSelect />
      <IconButton
        label="Settings"
        icon={IconAdjustmentsHorizontal}
        variant="default"
        size={36}
        onClick={openSettings}
      />
      <RunButton />
      <ProgressLine />
      <SaveStatus />
      <ResultButtons />
    </header>
  );
}

function DatasetMenu() {
  const dataset = useProject((project) => project.dataset);
  return (
    <Menu position="bottom-start">
      <Menu.Target>
        <Button
          variant="default"
          px="sm"
          className={classes.dataset}
          leftSection={<IconFolder size={17} stroke={1.7} aria-hidden />}
          rightSection={<IconChevronDown size={14} aria-hidden />}
        >
          <Text span inherit truncate lh={1.5}>
            {dataset.name}
          </Text>
          <Text span size="xs" c="dimmed" ml={8} visibleFrom="md">
            {formatInteger(dataset.images.length)}
          </Text>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <ProjectMenuItems />
        <Menu.Divider />
        <Menu.Item leftSection={<IconHome size={16} aria-hidden />} onClick={() => workspace.closeProject()}>
          Close, and open other data
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

/** One button for Run and Cancel, so that it keeps the focus. */
function RunButton() {
  const isBusy = useIsBusy();
  const isImporting = useIsImporting();
  const isAwaitingModel = useIsAwaitingModel();
  const hasQuestion = useProject(({ dataset }) => dataset.question !== undefined);
  const Icon = isBusy ? IconPlayerStopFilled : IconPlayerPlayFilled;
  function onClick({ detail: clickCount }: MouseEvent) {
    // The second click of a double click would undo the first.
    if (clickCount > 1) return;
    if (isBusy) workspace.cancelTask();
    else startRun();
  }
  return (
    <Button
      w={100}
      px={0}
      flex="none"
      variant={isBusy ? 'default' : 'filled'}
      disabled={!isBusy && (hasQuestion || isImporting || isAwaitingModel)}
      leftSection={<Icon size={14} aria-hidden />}
      onClick={onClick}
    >
      {isBusy ? 'Cancel' : 'Run'}
    </Button>
  );
}

function ResultButtons() {
  const models = useProject((project) => getSelectedRuns(project).map(({ model }) => model));
  const isBusy = useIsBusy();
  const isImporting = useIsImporting();
  // Scripts take an enabled button to mean that the results are on screen, and a run can outpace its screen's code.
  const { Component } = SCREENS[useRoute(({ screen }) => screen)];
  const { error } = useAsyncValue(Component.isLoaded() ? undefined : [Component], Component.preload);
  const isScreenLoading = !Component.isLoaded() && !error;

  async function downloadResults() {
    const { name, blob } = await workspace.exportResults();
    saveFile(name, blob);
  }

  return (
    <>
      {models.some(({ predictionsFile }) => !predictionsFile) && (
        <FilePicker
          directory
          label="Apply to another folder"
          title="Apply to another folder"
          variant="default"
          px="sm"
          flex="none"
          onFiles={(files) => startApply(models, files)}
        >
          <span className={classes.labelled}>
            <IconFolderShare size={17} stroke={1.7} />
            <span>Apply to another folder</span>
          </span>
        </FilePicker>
      )}
      <Button
        aria-label="Download results"
        title="Download results"
        variant="default"
        px="sm"
        flex="none"
        disabled={models.length === 0 || isBusy || isImporting || isScreenLoading}
        onClick={() => void downloadResults()}
      >
        <span className={classes.labelled}>
          <IconDownload size={17} stroke={1.7} aria-hidden />
          <span>Download results</span>
        </span>
      </Button>
    </>
  );
}
