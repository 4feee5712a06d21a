// The parts of saving that belong to the page: reopening after a reload, the warning on leaving, and notifications.
import { once } from 'es-toolkit';
import { createStore } from 'zustand';
import { workspace } from '../store.ts';
import { showNotification } from './notifications.ts';
import { openSavedProject } from './project-actions.ts';
import { watchStorageNotifications } from './storage-notifications.ts';

const OPEN_PROJECT_KEY = 'sightwords-open-project';

/** Whether the browser has refused persistent storage, and so may evict every project. */
export const evictionStore = createStore(() => ({ isEvictable: false }));

/** Firefox prompts the user, so it is requested at the first annotation and not before. */
const requestPersistentStorage = once(() => {
  if (!isSecureContext) return;
  void navigator.storage
    .persist()
    .catch(() => false)
    .then((isGranted) => evictionStore.setState({ isEvictable: !isGranted }));
});

/** Call it once, as the page loads. */
export function startProjects(): void {
  watchStorageNotifications();
  workspace.store.subscribe(({ project }, { project: previous }) => {
    const isOtherProject = project?.id !== previous?.id;
    if (isOtherProject) setOpenProjectId(project?.id);
    // These mean nothing once another project or task has begun.
    if (isOtherProject || (project?.task && !previous?.task)) {
      for (const topic of ['explanation', 'failure']) showNotification(topic);
    }
    if (project?.undoStack.length) requestPersistentStorage();
  });
  addEventListener('beforeunload', (event) => {
    if (workspace.persistence.prepareToExit()) event.preventDefault();
  });

  // A reload or a restored tab returns to its project and screen. A link that is followed starts afresh.
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const id = withSessionStorage((storage) => storage.getItem(OPEN_PROJECT_KEY));
  if (!id || navigation?.type === 'navigate') return setOpenProjectId(undefined);
  // The id stays until the attempt ends, so that a second reload during it returns to the project too.
  void openSavedProject(id, () => undefined).then(() => setOpenProjectId(workspace.store.getState().project?.id));
}

function setOpenProjectId(id: string | undefined): void {
  withSessionStorage((storage) => (id ? storage.setItem(OPEN_PROJECT_KEY, id) : storage.removeItem(OPEN_PROJECT_KEY)));
}

function withSessionStorage<Result>(access: (storage: Storage) => Result): Result | undefined {
  try {
    return access(sessionStorage);
  } catch {
    // Site data is blocked, so there is no saved project to return to.
    return undefined;
  }
}
