// The page's workspace, and the hooks through which screens read it.
import { createContext, use } from 'react';
import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { Dataset } from '../dataset/dataset.ts';
import type { JobKind, JobRun } from '../pipeline/run.ts';
import { createBrowserPlatform } from '../platform/browser/platform.ts';
import { getAnnotations, getExclusions, getLabelEdits } from '../workspace/annotating.ts';
import { getSelectedRun } from '../workspace/history.ts';
import { getGroundTruth } from '../workspace/importing.ts';
import type { RelevanceSources } from '../workspace/metrics/rankings.ts';
import type { OpenProject, WorkspaceState } from '../workspace/store.ts';
import { createWorkspace } from '../workspace/workspace.ts';

export const workspace = createWorkspace(createBrowserPlatform());

/** Starts an action whose failure the workspace's state already shows. */
export function dispatch(action: Promise<unknown>): void {
  action.catch(() => undefined);
}

/** The selected value is compared shallowly, so a selector may build a new array or object. */
export function useWorkspace<Value>(select: (state: WorkspaceState) => Value): Value {
  return useStore(workspace.store, useShallow(select));
}

/** The project as it was when its screens mounted. They are remounted for each project. */
export const MountedProject = createContext<OpenProject | undefined>(undefined);

/** For the screens of an open project. While they unmount, they still see their own project, never the next. */
export function useProject<Value>(select: (project: OpenProject) => Value): Value {
  const mounted = use(MountedProject)!;
  return useWorkspace(({ project }) => select(project?.id === mounted.id ? project : mounted));
}

export function useIsBusy(): boolean {
  return useProject(({ task }) => task !== undefined);
}

export function useIsImporting(): boolean {
  return useWorkspace(({ importTask }) => importTask !== undefined);
}

export function useSelectedRun<Kind extends JobKind>(job: Kind): JobRun<Kind> | undefined {
  return useProject((project) => getSelectedRun(project, job));
}

export function useLabelEdits(dataset: Dataset) {
  return useProject((project) => ({ labels: getLabelEdits(project, dataset) })).labels;
}

export function useExclusions(dataset: Dataset) {
  return useProject((project) => ({ exclusions: getExclusions(getAnnotations(project, dataset)) })).exclusions;
}

export function useRelevanceSources(dataset: Dataset): RelevanceSources {
  return useProject((project) => ({
    annotations: getAnnotations(project, dataset),
    groundTruth: getGroundTruth(project, dataset),
  }));
}
