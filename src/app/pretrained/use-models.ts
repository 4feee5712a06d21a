// The hooks through which screens read the pretrained models' statuses.
import { useEffect, useState } from 'react';
import { create, useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import { PRETRAINED_MODEL_IDS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import type { ModelLibraryState, ModelStatus } from '../../workspace/pretrained/library.ts';
import { filterPlannedModels } from '../../workspace/pretrained/required.ts';
import { useProject, workspace } from '../store.ts';

export function useModelLibrary<Value>(select: (state: ModelLibraryState) => Value): Value {
  return useStore(workspace.pretrained.store, useShallow(select));
}

export function useModelIds(predicate: (status: ModelStatus) => boolean): PretrainedModelId[] {
  return useModelLibrary(({ statuses }) => PRETRAINED_MODEL_IDS.filter((id) => predicate(statuses[id])));
}

export function useIsModelReady(id: PretrainedModelId): boolean {
  return useModelLibrary(({ statuses }) => statuses[id].state === 'ready');
}

/** Whether Run needs a model that is not there. A suspended one is there: pressing Run asks for it. */
export function useIsAwaitingModel(): boolean {
  const absentIds = useModelIds((status) => !('bytes' in status));
  return useProject((project) => filterPlannedModels(project, absentIds).length > 0);
}

/** What is on screen, so that a model's prompt appears only once. */
export const useModelPrompts = create<{
  /** The models that the open model file needs. */
  readonly modelFileIds: readonly PretrainedModelId[];
  /** Those that the banner asks for. */
  readonly requiredIds: readonly PretrainedModelId[];
  /** One entry for each mounted offer. */
  readonly offeredIds: readonly PretrainedModelId[];
}>(() => ({ modelFileIds: [], requiredIds: [], offeredIds: [] }));

/** By `compute` and the joined ids, so that a prompt that mounts again is complete in its first render. */
const cachedValues = new WeakMap<object, Map<string, unknown[]>>();

/** The value of `compute(id)` for each of `ids`, once all have one. `compute` must be the same in every render. */
export function useModelValues<Value>(
  ids: readonly PretrainedModelId[],
  compute: (id: PretrainedModelId) => Promise<Value>,
): Value[] | undefined {
  const key = ids.join();
  const [, setSettledKey] = useState<string>();
  useEffect(() => {
    const cache = cachedValues.get(compute) ?? new Map<string, unknown[]>();
    cachedValues.set(compute, cache);
    if (cache.has(key)) return;
    const requestedIds = PRETRAINED_MODEL_IDS.filter((id) => key.split(',').includes(id));
    Promise.all(requestedIds.map(compute)).then(
      (values) => {
        cache.set(key, values);
        setSettledKey(key);
      },
      // The prompt is complete without them.
      () => undefined,
    );
  }, [key, compute]);
  return cachedValues.get(compute)?.get(key) as Value[] | undefined;
}
