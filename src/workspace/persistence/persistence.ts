// Connects the workspace's state to storage: saving, listing, opening and deleting projects, and their files.
import { delay, pick } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import type { Dataset } from '../../dataset/dataset.ts';
import { createRandomId } from '../../dataset/random-id.ts';
import { type Model, type Run, type TaskOptions, validateTrainedModels } from '../../pipeline/run.ts';
import { getErrorCause } from '../../storage/database.ts';
import { fromDocuments, getDatasets, STATE_KEYS, toDocuments } from '../../storage/documents.ts';
import { PackIndex } from '../../storage/pack.ts';
import type { ProjectContents, SavedProject, SaveFailure, StoredProject } from '../../storage/project-storage.ts';
import type { Project } from '../../storage/project.ts';
import type { WorkspaceCore } from '../store.ts';
import { ProjectAutosaver } from './autosaver.ts';
import { copyReferenceImages, createImageRecovery, type MissingImages } from './missing-images.ts';
import { describeSaveFailure } from './save-failure.ts';

export const PROJECT_EXTENSION = '.sightwords';
export const MODEL_EXTENSION = '.sightwords-model';

/** A run that is requested straight after an import starts before any copying does. */
const COPY_IDLE_MS = 500;
const IDLE_POLL_MS = 200;

export interface PersistenceState {
  readonly savedProjects: readonly SavedProject[];
  /** A tab with an older version holds the database. Saving continues by itself once that tab closes. */
  readonly isUpgradeBlocked: boolean;
  /** Closed projects that could not be saved. They stay in memory until they are discarded. */
  readonly unsavedProjects: readonly Project[];
  // The rest describes the open project.
  readonly isSaving: boolean;
  readonly copiedFraction?: number;
  readonly failure?: SaveFailure;
  /** What was lost when it was last open. */
  readonly earlierFailure?: SaveFailure;
  readonly missingImages?: MissingImages;
}

export type Persistence = ReturnType<typeof createPersistence>;

export function createPersistence(core: WorkspaceCore) {
  const { storage, files: fileService } = core.platform;
  const store = createStore<PersistenceState>(() => ({
    savedProjects: [],
    isUpgradeBlocked: false,
    unsavedProjects: [],
    isSaving: false,
  }));
  /** By project id: the open project, and closed ones that are still saving or could not be saved. */
  const sessions = new Map<string, { autosaver: ProjectAutosaver; lock: Promise<(() => void) | undefined> }>();
  const imageRecovery = createImageRecovery(core, getAutosaver, publishState);
  const idleWaits = new Map<number, Promise<void>>();
  let lastBusyTime = performance.now();

  const getOpenId = () => core.store.getState().project?.id;

  function getAutosaver(id: string, stored?: StoredProject, unlock?: () => void): ProjectAutosaver {
    const existing = sessions.get(id)?.autosaver;
    if (existing) return existing;
    const options = { storage, stored, waitUntilIdle: () => waitUntilIdle(COPY_IDLE_MS), onChange: publishState };
    const autosaver = new ProjectAutosaver(id, options);
    // Where site data is blocked there are no locks either, and the first write reports it.
    sessions.set(id, { autosaver, lock: Promise.resolve(unlock ?? storage?.lockProject(id).catch(() => undefined)) });
    return autosaver;
  }

  function publishState(): void {
    const autosavers = [...sessions.values()].map(({ autosaver }) => autosaver);
    const open = autosavers.find(({ id }) => id === getOpenId());
    store.setState({
      unsavedProjects: autosavers
        .filter((other) => other !== open && other.hasUnsavedWork)
        .map(({ project }) => project),
      isSaving: open?.isSaving ?? false,
      copiedFraction: open?.copiedFraction,
      failure: open?.failure,
      missingImages: open && imageRecovery.findMissingImages(),
    });
  }

  /** Resolves once no import or task has been active for `idleMs`. Callers share one poll. */
  function waitUntilIdle(idleMs: number): Promise<void> {
    async function pollUntilIdle(): Promise<void> {
      const isBusy = ({ importTask, project } = core.store.getState()) => Boolean(importTask ?? project?.task);
      while (isBusy() || performance.now() - lastBusyTime < idleMs) await delay(IDLE_POLL_MS);
    }
    const wait = idleWaits.get(idleMs) ?? pollUntilIdle().finally(() => idleWaits.delete(idleMs));
    idleWaits.set(idleMs, wait);
    return wait;
  }

  core.store.subscribe(({ project, importTask }, { project: previous, importTask: previousImportTask }) => {
    if (importTask !== previousImportTask || project?.task !== previous?.task) lastBusyTime = performance.now();
    if (project?.id !== previous?.id) {
      store.setState({ earlierFailure: undefined });
      // Closing cancels a run, but the record of an earlier interruption stays.
      if (previous) void closeProject(previous.id, previous.hasPendingRun && !previous.task?.isRun);
    }
    if (project) getAutosaver(project.id).save(pick(project, ['id', 'dataset', 'runs', ...STATE_KEYS]));
    if (project?.id !== previous?.id) publishState();
  });

  async function closeProject(id: string, hasPendingRun: boolean): Promise<void> {
    const autosaver = getAutosaver(id);
    autosaver.save({ ...autosaver.project, hasPendingRun });
    await autosaver.waitUntilSaved();
    if (id !== getOpenId() && !autosaver.hasUnsavedWork) await discardProject(id);
  }

  /** Releases a closed project. Whatever has not been saved by now stays unsaved. */
  async function discardProject(id: string): Promise<void> {
    const session = sessions.get(id);
    if (!session) return;
    sessions.delete(id);
    publishState();
    await session.autosaver.stop();
    if (session.autosaver.failure?.isListed === false) storage?.writeSaveFailure(id, undefined);
    (await session.lock)?.();
    await refreshProjects();
  }

  async function refreshProjects(): Promise<void> {
    try {
      store.setState({ savedProjects: (await storage?.listProjects()) ?? [] });
    } catch (error) {
      // Where storage is unavailable there are no projects.
      if (getErrorCause(error) === 'upgrade-blocked' && !store.getState().isUpgradeBlocked) void waitForUpgrade();
    }
  }

  async function waitForUpgrade(): Promise<void> {
    store.setState({ isUpgradeBlocked: true });
    await storage?.waitUntilOpen().catch(() => undefined);
    store.setState({ isUpgradeBlocked: false });
    for (const { autosaver } of sessions.values()) autosaver.retry();
    await refreshProjects();
  }

  function restoreProject(autosaver: ProjectAutosaver, { documents, packs }: ProjectContents): void {
    const project = fromDocuments(autosaver.id, documents, (id) =>
      autosaver.wrapSource(id, new PackIndex(packs.get(id))),
    );
    for (const { id, images } of getDatasets(project)) {
      const packedImages = new PackIndex(packs.get(id));
      for (const path of images) if (!packedImages.has(path)) autosaver.getCopies(id).missingPaths.add(path);
    }
    core.setProject(project);
    // A failure is reported by the next run, which tries again.
    imageRecovery.restoreSample(project.dataset).catch(() => undefined);
  }

  async function openProject(id: string): Promise<void> {
    const session = sessions.get(id);
    if (session) return core.setProject(session.autosaver.project);
    if (!storage) throw new Error(`Project ${id} cannot be opened, because the platform has no storage.`);
    const unlock = await storage.lockProject(id);
    try {
      const earlierFailure = storage.readSaveFailure(id);
      const stored = await storage.loadProject(id);
      if (!stored) {
        storage.writeSaveFailure(id, undefined);
        throw new Error(
          earlierFailure
            ? `${earlierFailure.projectName} was never saved. ${describeSaveFailure(earlierFailure)}`
            : 'It is no longer saved in this browser.',
        );
      }
      restoreProject(getAutosaver(id, stored, unlock), stored);
      store.setState({ earlierFailure });
    } catch (error) {
      sessions.delete(id);
      unlock();
      throw error;
    }
  }

  return {
    store,
    ...imageRecovery,
    waitUntilIdle,
    refreshProjects,
    openProject,
    discardProject,

    /** Returns `dataset` with `files` that are copied into the project as they are read. */
    attachDataset(projectId: string, dataset: Dataset): Dataset {
      const autosaver = getAutosaver(projectId);
      if (autosaver.isWrapped(dataset.files)) return dataset;
      const attached = { ...dataset, files: autosaver.wrapSource(dataset.id, dataset.files) };
      void copyReferenceImages(attached, autosaver.getCopies(dataset.id));
      return attached;
    },

    retrySaving: (): void => getAutosaver(core.getProject().id).retry(),

    dismissPendingRun: (): void => core.updateProject({ hasPendingRun: false }),

    dismissEarlierFailure: (): void => {
      storage?.writeSaveFailure(core.getProject().id, store.getState().failure);
      store.setState({ earlierFailure: undefined });
    },

    async waitUntilSaved(): Promise<void> {
      await Promise.all([...sessions.values()].map(({ autosaver }) => autosaver.waitUntilSaved()));
    },

    /** Starts writing all buffered images. Returns whether exiting now would lose anything. */
    prepareToExit(): boolean {
      for (const { autosaver } of sessions.values()) void autosaver.flushImages();
      return [...sessions.values()].some(({ autosaver }) => autosaver.isSaving || autosaver.hasUnsavedWork);
    },

    async deleteProject(id: string): Promise<void> {
      if (id === getOpenId()) core.setProject();
      await discardProject(id);
      const unlock = await storage?.lockProject(id);
      await storage?.deleteProject(id).finally(unlock);
      storage?.writeSaveFailure(id, undefined);
      await refreshProjects();
    },

    /** Resolves to the models of a model file. A project file becomes a new project, which opens once it is stored. */
    async openFile(file: Blob, options: TaskOptions = {}): Promise<Model[] | undefined> {
      const contents = await fileService.readSavedFile({ file }, options);
      if (contents.format === 'model') return contents.models;
      const id = createRandomId();
      options.onProgress?.({ stage: 'Storing it in this browser', done: 0, total: 0 });
      const isStored = await storage?.writeProject(id, contents).then(
        () => true,
        () => false,
      );
      // The autosaver then stores what it can, and reports the rest.
      if (isStored) await openProject(id);
      else restoreProject(getAutosaver(id), contents);
      return undefined;
    },

    /** `id` is that of the open project, or of one in `unsavedProjects`. */
    async exportProject(id: string, options: TaskOptions = {}) {
      const autosaver = getAutosaver(id);
      const { project } = autosaver;
      await imageRecovery.restoreSample(project.dataset, id);
      const datasets = new Map(getDatasets(project).map((dataset) => [dataset.id, dataset]));
      const imagePaths = new Map([...datasets].map(([datasetId, { images }]) => [datasetId, images]));
      const file = await fileService.writeProjectFile(
        { documents: toDocuments(project), imagePaths },
        { ...options, readImages: (datasetId, paths) => datasets.get(datasetId)!.files.read(paths) },
      );
      autosaver.exportedProject = project;
      publishState();
      return { name: project.dataset.name + PROJECT_EXTENSION, ...file };
    },

    /** The models of all `runs` go into one file, so that it does everything that one Run did. */
    async exportModels(runs: readonly Run[]) {
      const models = runs.map(({ model }) => model);
      validateTrainedModels(models);
      const name = [runs[0].dataset.name, ...models.map(({ recipe }) => recipe.id)].join('-') + MODEL_EXTENSION;
      return { name, blob: await fileService.writeModelFile({ models }) };
    },
  };
}
