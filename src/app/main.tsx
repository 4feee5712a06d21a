import '@fontsource-variable/inter/wght.css';
import '@mantine/core/styles.css';
import './theme.css';
import { MantineProvider } from '@mantine/core';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { startOffline } from './offline.ts';
import { watchModelStorage } from './pretrained/model-notifications.ts';
import { NotificationStack } from './projects/NotificationStack.tsx';
import { startProjects } from './projects/start-projects.ts';
import { App } from './shell/App.tsx';
import { MIRRORED_KEYS, updateAddress } from './state/address.ts';
import { closeDialogs } from './state/dialogs.ts';
import { navigate } from './state/route.ts';
import { workspace } from './store.ts';
import { cssVariables, theme } from './theme.ts';

// The only page state that does not unmount with a project's screens: the dialogs, the route and the URL's query.
workspace.store.subscribe(({ project }, { project: previous }) => {
  if (previous && project?.id !== previous.id) {
    closeDialogs();
    navigate('data');
  }
  if (MIRRORED_KEYS.some((key) => project?.[key] !== previous?.[key])) updateAddress();
});
// Another history entry has the query of its own time.
addEventListener('popstate', updateAddress);
updateAddress();

startProjects();
watchModelStorage();
startOffline();

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <App />
      <NotificationStack />
    </MantineProvider>
  </StrictMode>,
);
