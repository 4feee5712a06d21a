import { Anchor } from '@mantine/core';
import { useDocumentTitle, useHotkeys, useWindowEvent } from '@mantine/hooks';
import { useDeferredValue, useEffect } from 'react';
import { findSourceRuns, getSelectedRuns } from '../../workspace/history.ts';
import { ExcludeDialog } from '../components/ExcludeDialog.tsx';
import { Fatal } from '../components/Fatal.tsx';
// Not on demand: keys that are typed straight after L must reach it, and not the gallery.
import { LabelDialog } from '../components/LabelDialog.tsx';
import { Notices } from '../components/Notices.tsx';
import { formatCount } from '../format.ts';
import { loadOnDemand } from '../on-demand.tsx';
import { ProjectModelBanner } from '../pretrained/ModelBanner.tsx';
import { PageDrop } from '../start/PageDrop.tsx';
import { closeDialogs, useDialogs } from '../state/dialogs.ts';
import { getScreenLink, SCREEN_IDS, SCREEN_TITLES, useRoute } from '../state/route.ts';
import { useProject, workspace } from '../store.ts';
import { OfflineStatus } from './OfflineStatus.tsx';
import { ScreenBoundary } from './ScreenBoundary.tsx';
import { SCREENS } from './screens.ts';
import classes from './shell.module.css';
import { ThemeSwitch } from './ThemeSwitch.tsx';
import { TopBar } from './TopBar.tsx';

const DetailPanel = loadOnDemand(async () => (await import('../detail/DetailPanel.tsx')).DetailPanel);
const SettingsDrawer = loadOnDemand(async () => (await import('../settings/SettingsDrawer.tsx')).SettingsDrawer);

export function ProjectLayout() {
  const screen = useRoute((route) => route.screen);
  const taskError = useProject((project) => project.taskError);
  const isAwaitingLaterJob = useProject(({ task, runs, recipeId }) => task?.isRun && !recipeId && runs.length > 0);
  const { Component } = SCREENS[screen];
  // The bars are drawn first, so that Run responds at once, and the first screen follows in time slices.
  const hasBars = useDeferredValue(true, false);
  useDocumentTitle(`${SCREEN_TITLES[screen]} · Sightwords`);
  useHotkeys([
    ['mod+Z', () => workspace.undoAnnotation()],
    ['mod+shift+Z', () => workspace.redoAnnotation()],
    ['mod+Y', () => workspace.redoAnnotation()],
  ]);
  useEffect(() => {
    // A chunk that fails to load reports that when it is opened.
    if (isAwaitingLaterJob) SCREENS.attributes.Component.preload().catch(() => undefined);
  }, [isAwaitingLaterJob]);
  return (
    <div className={classes.layout}>
      <TopBar />
      <NavigationRail />
      <main className={classes.main}>
        {taskError !== undefined && (
          <div className={classes.banner}>
            <Fatal title="The work cannot go on" onClose={() => workspace.cancelTask()}>
              {taskError}
            </Fatal>
          </div>
        )}
        <ProjectModelBanner className={classes.banner} />
        {screen !== 'data' && <AppliedBanner />}
        <ScreenBoundary key={screen}>
          {hasBars && <Component />}
          <Dialogs />
        </ScreenBoundary>
      </main>
      <PageDrop />
    </div>
  );
}

function NavigationRail() {
  const currentScreen = useRoute(({ screen }) => screen);
  return (
    <nav aria-label="Screens" className={classes.rail}>
      {SCREEN_IDS.map((screen) => {
        const { icon: Icon, Component } = SCREENS[screen];
        return (
          <a
            key={screen}
            href={getScreenLink(screen)}
            aria-current={screen === currentScreen ? 'page' : undefined}
            onPointerEnter={() => void Component.preload().catch(() => undefined)}
          >
            <Icon size={22} stroke={1.6} aria-hidden />
            {SCREEN_TITLES[screen]}
          </a>
        );
      })}
      <ThemeSwitch />
      <OfflineStatus compact />
    </nav>
  );
}

/** Shown while the selected runs come from an applied model, with a link back to the runs that trained it. */
function AppliedBanner() {
  const appliedRun = useProject((project) => getSelectedRuns(project).find(({ applied }) => applied));
  const sourceRuns = useProject(findSourceRuns);
  if (!appliedRun) return null;
  const { predictionsFile } = appliedRun.model;
  const imageCount = new Set(appliedRun.records.flatMap(({ images }) => images)).size;
  const notice = (
    <>
      These results describe <strong>{appliedRun.dataset.name}</strong> ({formatCount(imageCount, 'image')}), scored by{' '}
      {predictionsFile ? `the predictions in ${predictionsFile}` : 'a model that was trained elsewhere'}.{' '}
      {sourceRuns.length > 0 && (
        <Anchor
          component="button"
          size="sm"
          underline="always"
          onClick={() => sourceRuns.forEach((run) => workspace.selectRun(run))}
        >
          Back to {predictionsFile ? `run ${sourceRuns[0].number}` : sourceRuns[0].dataset.name}
        </Anchor>
      )}
    </>
  );
  return (
    <div className={classes.banner}>
      <Notices notices={[notice]} />
    </div>
  );
}

function Dialogs() {
  const { detail, labelling, excluding, settings } = useDialogs();
  useWindowEvent('popstate', closeDialogs);
  return (
    <>
      {detail && <DetailPanel {...detail} />}
      {labelling && <LabelDialog {...labelling} />}
      {excluding && <ExcludeDialog {...excluding} />}
      {settings && <SettingsDrawer />}
    </>
  );
}
