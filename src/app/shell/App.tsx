import { Button, Stack } from '@mantine/core';
import { useEffect, useState } from 'react';
import { PRESETS } from '../../pipeline/presets.ts';
import { Fatal } from '../components/Fatal.tsx';
import { loadOnDemand } from '../on-demand.tsx';
import { StartScreen } from '../start/StartScreen.tsx';
import { LINK_REQUEST, loadLinkSettings, updateAddress, useLinkStatus } from '../state/address.ts';
import { SCREEN_OF_JOB } from '../state/route.ts';
import { MountedProject, useWorkspace, workspace } from '../store.ts';
import { OfflineStatus } from './OfflineStatus.tsx';
import { SCREENS } from './screens.ts';

const ProjectLayout = loadOnDemand(async () => (await import('./ProjectLayout.tsx')).ProjectLayout);

/** What the first run will show. A chunk that fails to load reports that when it is opened. */
async function preloadScreens(): Promise<void> {
  await Promise.all([ProjectLayout.preload(), SCREENS.data.Component.preload()]);
  await SCREENS[SCREEN_OF_JOB[PRESETS[LINK_REQUEST.recipeId ?? 'classify'].recipe.job]].Component.preload();
}

export function App() {
  const projectId = useWorkspace(({ project }) => project?.id);
  const { isPending, error } = useLinkStatus();
  useEffect(() => {
    // An effect runs once the start screen has painted, and the rest can load while the user picks a directory.
    preloadScreens().catch(() => undefined);
  }, []);
  if (error !== undefined) return <InvalidLink error={error} />;
  if (projectId !== undefined) return <ProjectRoot key={projectId} />;
  if (isPending) return null;
  return (
    <>
      <StartScreen />
      <OfflineStatus />
    </>
  );
}

function InvalidLink({ error }: { error: string }) {
  const dropSettings = () => void loadLinkSettings().then(updateAddress);
  return (
    <Stack component="main" maw={560} mx="auto" mt="20vh" px="md">
      <Fatal title="This link cannot be used" onClose={dropSettings}>
        {error}
      </Fatal>
      <Button variant="default" onClick={dropSettings}>
        Go on without the link’s settings
      </Button>
    </Stack>
  );
}

function ProjectRoot() {
  const [project] = useState(workspace.getProject);
  return (
    <MountedProject value={project}>
      <ProjectLayout />
    </MountedProject>
  );
}
