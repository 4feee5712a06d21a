// The notifications that are derived from state: what is not saved, which images are missing, and the offer to resume.
import type { SaveFailure } from '../../storage/project-storage.ts';
import type { MissingImages } from '../../workspace/persistence/missing-images.ts';
import { describeSaveFailure } from '../../workspace/persistence/save-failure.ts';
import { startRun } from '../actions.ts';
import { formatCount } from '../format.ts';
import { workspace } from '../store.ts';
import { listHandleFiles } from './directory-handles.ts';
import { type AppNotification, runWithNotification, showNotification } from './notifications.ts';
import { saveProjectFile } from './project-actions.ts';

const { persistence } = workspace;

export const createSaveAction = (id?: string) => ({ label: 'Save to a file', onClick: () => void saveProjectFile(id) });

function describeFailure(failure: SaveFailure): AppNotification {
  const isQuota = failure.cause === 'quota';
  const advice = isQuota ? 'Free some disk space, or save' : 'Save';
  return {
    kind: 'warning',
    title: `${failure.isListed ? 'Part of this' : 'This'} project is not saved in the browser`,
    text: `${describeSaveFailure(failure)}\n${advice} the project to a file before you leave this tab.`,
    actions: [createSaveAction(), ...(isQuota ? [{ label: 'Try again', onClick: persistence.retrySaving }] : [])],
  };
}

function isInterrupted({ project } = workspace.store.getState()): boolean {
  return project !== undefined && project.hasPendingRun && !project.task;
}

/** The missing images that a run needs. */
function getRequiredImages({ missingImages } = persistence.store.getState()): MissingImages | undefined {
  const isRequired = missingImages?.dataset.id === workspace.getProject().dataset.id && !missingImages.isIgnored;
  return isRequired ? missingImages : undefined;
}

function resumeIfPossible(): void {
  if (isInterrupted() && !getRequiredImages()) startRun();
}

function supplyImages(listFiles: () => File[] | Promise<File[]>): void {
  void runWithNotification(
    { title: 'Checking the folder', errorTitle: 'The missing images were not found' },
    async (options) => persistence.supplyImages(await listFiles(), options).then(resumeIfPossible),
  );
}

function describeMissingImages({ dataset, count, isIgnored, handles }: MissingImages): AppNotification {
  const isBlockingResume = isInterrupted() && getRequiredImages() !== undefined;
  const summary = `No copy is saved of ${formatCount(count, 'image')} from ${dataset.name}`;
  const cause = 'The files were not copied into this browser, and cannot be read now.';
  const actions = [
    ...(handles
      ? [{ label: `Use ${handles[0].name} again`, onClick: () => supplyImages(() => listHandleFiles(handles)) }]
      : []),
    { label: 'Find the folder again', onDirectory: (files: File[]) => supplyImages(() => files) },
  ];
  if (isIgnored) return { kind: 'warning', title: summary, text: `${cause} Runs skip them.`, actions };
  actions.push({
    label: 'Go on without them',
    onClick: () => (persistence.ignoreMissingImages(), resumeIfPossible()),
  });
  return isBlockingResume
    ? {
        kind: 'warning',
        title: 'A run was interrupted',
        text: `${summary}. The run carries on as soon as it has the folder again.`,
        actions,
        onDismiss: persistence.dismissPendingRun,
      }
    : { kind: 'warning', title: summary, text: `${cause} A run needs them.`, actions, isPersistent: true };
}

/** By topic. Ignored images are included only on request. */
export function getStorageNotifications(includesIgnored = false): Map<string, AppNotification> {
  const { isUpgradeBlocked, unsavedProjects, failure, earlierFailure, missingImages } = persistence.store.getState();
  const notifications = new Map<string, AppNotification>();
  if (isUpgradeBlocked) {
    notifications.set('upgrade', {
      kind: 'warning',
      title: 'Close the other Sightwords tabs',
      text: 'One of them has an older version. Until it closes, projects can be neither opened nor saved here.',
    });
  }
  for (const { id, dataset } of unsavedProjects) {
    notifications.set(id, {
      kind: 'warning',
      title: `${dataset.name} was closed with unsaved work`,
      text: 'The browser could not save it. It is kept until this tab closes.',
      actions: [createSaveAction(id), { label: 'Discard', onClick: () => void persistence.discardProject(id) }],
    });
  }
  if (earlierFailure) {
    notifications.set('earlier-failure', {
      kind: 'warning',
      title: `Part of ${earlierFailure.projectName} was not saved when it was last open`,
      text: describeSaveFailure(earlierFailure),
      onDismiss: persistence.dismissEarlierFailure,
    });
  }
  if (failure) notifications.set('save-failure', describeFailure(failure));
  if (missingImages && (includesIgnored || !missingImages.isIgnored)) {
    notifications.set('missing-images', describeMissingImages(missingImages));
  }
  if (isInterrupted() && !getRequiredImages()) {
    notifications.set('interrupted', {
      title: 'A run was interrupted',
      text: 'It can carry on from the stages that were saved.',
      actions: [{ label: 'Resume', onClick: resumeIfPossible }],
      onDismiss: persistence.dismissPendingRun,
    });
  }
  return notifications;
}

/** A notification is shown when it appears or its content changes, so one that was dismissed stays away. */
export function watchStorageNotifications(): void {
  let shown = new Map<string, AppNotification>();
  function updateNotifications(): void {
    const previous = shown;
    shown = getStorageNotifications();
    for (const topic of new Set([...previous.keys(), ...shown.keys()])) {
      if (JSON.stringify(previous.get(topic)) !== JSON.stringify(shown.get(topic)))
        showNotification(topic, shown.get(topic));
    }
    if (!persistence.store.getState().missingImages) showNotification('missing-images');
  }
  persistence.store.subscribe(updateNotifications);
  workspace.store.subscribe(updateNotifications);
}
