// Opening, deleting and downloading projects and models, with a notification of their progress or error.
import { listPretrainedModels } from '../../pipeline/presets/pretrained.ts';
import type { Model } from '../../pipeline/run.ts';
import { getSelectedRuns } from '../../workspace/history.ts';
import { MODEL_EXTENSION, PROJECT_EXTENSION } from '../../workspace/persistence/persistence.ts';
import { startApply } from '../actions.ts';
import { formatCount } from '../format.ts';
import { useModelPrompts } from '../pretrained/use-models.ts';
import { saveFile } from '../save-file.ts';
import { applyLinkRequest, LINK_REQUEST } from '../state/address.ts';
import { navigate, SCREEN_OF_JOB } from '../state/route.ts';
import { dispatch, workspace } from '../store.ts';
import { type NotificationAction, runWithNotification, showNotification, useNotifications } from './notifications.ts';

export const SAVED_FILE_EXTENSIONS = [PROJECT_EXTENSION, MODEL_EXTENSION];
const MAX_LISTED_OUTPUTS = 6;

const { persistence } = workspace;

export function isSavedFile({ name }: File): boolean {
  return SAVED_FILE_EXTENSIONS.some((extension) => name.toLowerCase().endsWith(extension));
}

function showOpenedProject(): void {
  const project = workspace.getProject();
  // An interrupted run must resume with the recipe that it had.
  if (!project.hasPendingRun) applyLinkRequest();
  const run = getSelectedRuns(project).at(0);
  navigate(run ? SCREEN_OF_JOB[run.result.job] : 'data');
}

export async function openSavedProject(id: string, onOpened = showOpenedProject): Promise<void> {
  const titles = { title: 'Opening the project', errorTitle: 'The project was not opened' };
  // The second click of a double click would wait for the first one's lock, and blame another tab.
  if (useNotifications.getState().byTopic.has(titles.title)) return;
  await runWithNotification(titles, () => persistence.openProject(id).then(onOpened));
}

export function deleteSavedProject(id: string): Promise<void> {
  return runWithNotification({ title: 'Deleting the project', errorTitle: 'The project was not deleted' }, () =>
    persistence.deleteProject(id),
  );
}

/** A project opens as a new one, beside any that it was saved from. A model waits for images to score. */
export function openProjectFile(file: File): Promise<void> {
  const titles = { title: `Opening ${file.name}`, errorTitle: `${file.name} was not opened` };
  return runWithNotification(titles, async (options) => {
    const models = await persistence.openFile(file, options);
    if (models) offerModels(file.name, models);
    else showOpenedProject();
  });
}

export function saveProjectFile(id = workspace.getProject().id): Promise<void> {
  const titles = { title: 'Packing the project', errorTitle: 'The project file was not saved' };
  return runWithNotification(titles, async (options) => {
    const { name, blob, missingImageCount } = await persistence.exportProject(id, options);
    saveFile(name, blob);
    if (missingImageCount === 0) return;
    showNotification('incomplete', {
      kind: 'warning',
      title: `${name} lacks ${formatCount(missingImageCount, 'image')}`,
      text: 'The files could not be read. Marks, labels, runs and models are all in it.',
    });
  });
}

export function saveModelFile(): Promise<void> {
  return runWithNotification({ title: 'Packing the model', errorTitle: 'The model file was not saved' }, async () => {
    const { name, blob } = await persistence.exportModels(getSelectedRuns(workspace.getProject()));
    saveFile(name, blob);
  });
}

let unsubscribeOffer: (() => void) | undefined;

function offerModels(fileName: string, models: readonly Model[]): void {
  const { project } = workspace.store.getState();
  const outputs = [...new Set(models.flatMap((model) => model.outputs))];
  const unlistedCount = outputs.length - MAX_LISTED_OUTPUTS;
  const suffix = unlistedCount > 0 ? ` and ${formatCount(unlistedCount, 'other')}` : '';
  const text =
    outputs.length > 0
      ? `It knows ${outputs.slice(0, MAX_LISTED_OUTPUTS).join(', ')}${suffix}.`
      : 'It finds similar images.';

  async function applyToDirectory(files: File[]): Promise<void> {
    if (!project) await workspace.openFiles(files, LINK_REQUEST);
    startApply(models, project && files);
  }
  const actions: NotificationAction[] = [
    ...(project ? [{ label: `Apply to ${project.dataset.name}`, onClick: () => startApply(models) }] : []),
    { label: 'Apply to a folder', onDirectory: (files) => dispatch(applyToDirectory(files)) },
  ];
  useModelPrompts.setState({ modelFileIds: listPretrainedModels(...models.map(({ recipe }) => recipe)) });
  showNotification('model', { title: `${fileName} is ready`, text, actions });

  // A directory that is opened while the offer is shown is one to apply the models to.
  unsubscribeOffer?.();
  unsubscribeOffer = workspace.store.subscribe((state) => {
    const isOffered = useNotifications.getState().byTopic.has('model');
    if (isOffered && state.project?.id !== project?.id) offerModels(fileName, models);
  });
}
