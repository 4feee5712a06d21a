// The workspace's state. Everything about the open project is one value, so closing it is one assignment.
import { createStore, type StoreApi } from 'zustand/vanilla';
import type { JobRun, Progress } from '../pipeline/run.ts';
import type { Project } from '../storage/project.ts';
import type { Persistence } from './persistence/persistence.ts';
import type { Platform } from './platform.ts';
import { createModelLibrary, type ModelLibrary } from './pretrained/library.ts';

/** The one foreground computation: a run, an apply, a sweep or an export. */
export interface Task {
  readonly controller: AbortController;
  /** The stages so far. The last is in progress. */
  readonly stages: readonly Progress[];
  /** Pressing Run would continue it after an interruption. */
  readonly isRun?: boolean;
}

/** A project with the state that is not saved. */
export interface OpenProject extends Project {
  readonly undoStack: readonly Project['annotations'][];
  readonly redoStack: readonly Project['annotations'][];
  readonly task?: Task;
  /** Why the last task failed. */
  readonly taskError?: string;
  /** By run id, why its baseline variant could not be computed. */
  readonly baselineErrors: ReadonlyMap<string, string>;
  /** A `similar` run that Explore started. It is not listed or downloaded. */
  readonly neighbourRun?: JobRun<'similar'>;
  /** The dataset revision whose images are embedded for search by meaning. */
  readonly meaningRevision?: string;
}

export interface WorkspaceState {
  readonly project?: OpenProject;
  /** Present while files are imported or column roles are applied. */
  readonly importTask?: Task;
  readonly importError?: string;
}

/** What the parts of the workspace share. */
export interface WorkspaceCore {
  readonly platform: Platform;
  readonly store: StoreApi<WorkspaceState>;
  readonly pretrained: ModelLibrary;
  /** Throws if no project is open. */
  readonly getProject: () => OpenProject;
  readonly updateProject: (changes: Partial<OpenProject>) => void;
  /** Cancels all work and replaces the project. With no argument, closes it. */
  readonly setProject: (project?: Project) => void;
}

export interface WorkspaceContext extends WorkspaceCore {
  readonly persistence: Persistence;
}

const INITIAL_UNSAVED_STATE = {
  undoStack: [],
  redoStack: [],
  task: undefined,
  taskError: undefined,
  baselineErrors: new Map<string, string>(),
  neighbourRun: undefined,
  meaningRevision: undefined,
};

export function createCore(platform: Platform): WorkspaceCore {
  const store = createStore<WorkspaceState>(() => ({}));

  function getProject(): OpenProject {
    const { project } = store.getState();
    if (!project) throw new Error('No project is open.');
    return project;
  }

  return {
    platform,
    store,
    pretrained: createModelLibrary(platform.models),
    getProject,
    updateProject: (changes) => store.setState({ project: { ...getProject(), ...changes } }),
    setProject(project) {
      const previous = store.getState();
      previous.importTask?.controller.abort();
      previous.project?.task?.controller.abort();
      store.setState({ project: project && { ...project, ...INITIAL_UNSAVED_STATE } }, true);
    },
  };
}
