// Search by meaning is available once the dataset is embedded. Until then, a query searches the text alone.
import { useEffect, useRef } from 'react';
import type { Dataset } from '../../../dataset/dataset.ts';
import type { Condition } from '../../../pipeline/explore/query.ts';
import { TEXT_MODEL_ID } from '../../../pipeline/presets/pretrained.ts';
import { listMeaningPhrases, usesTextModel } from '../../../workspace/explore/meaning.ts';
import { useIsModelReady } from '../../pretrained/use-models.ts';
import { dispatch, useIsBusy, useProject, workspace } from '../../store.ts';
import { useAsyncValue } from '../../use-async-value.ts';

export function useHasMeaning({ revision }: Dataset): boolean {
  const isIndexed = useProject((project) => project.meaningRevision === revision && usesTextModel(project));
  return useIsModelReady(TEXT_MODEL_ID) && isIndexed;
}

/** If the project uses the text model and `isRequested`, embeds `dataset` once, after any task in progress. */
export function useMeaningIndexing(dataset: Dataset, isRequested: boolean): { isIndexing: boolean } {
  const isAllowed = [useIsModelReady(TEXT_MODEL_ID), useProject(usesTextModel)].every(Boolean);
  const isPending = !useHasMeaning(dataset) && isAllowed && isRequested;
  const isBusy = useIsBusy();
  const attemptedRevision = useRef<string>(undefined);
  useEffect(
    () =>
      workspace.store.subscribe((_, { project }) => {
        // A user who cancels a task does not want another to replace it.
        if (project?.task?.controller.signal.aborted) attemptedRevision.current = dataset.revision;
      }),
    [dataset],
  );
  useEffect(() => {
    const { task, taskError } = workspace.getProject();
    // Starting would also dismiss the error of a failed run.
    if (!isPending || task || taskError !== undefined || attemptedRevision.current === dataset.revision) return;
    attemptedRevision.current = dataset.revision;
    dispatch(workspace.indexMeaning(dataset));
  }, [isPending, isBusy, dataset]);
  return { isIndexing: isPending && isBusy };
}

/** While a phrase is being scored, returns the previous conditions with their scores. */
export function useMeaningScores(dataset: Dataset, conditions: readonly Condition[]) {
  const phrases = listMeaningPhrases(conditions);
  const { latestValue, error, retry } = useAsyncValue(
    phrases.length > 0 ? ['meaning', dataset.revision, JSON.stringify(conditions)] : undefined,
    async () => ({ dataset, conditions, scores: await workspace.scoreMeaning(dataset, phrases) }),
    { isCached: true, isQueued: true },
  );
  if (phrases.length === 0 || error !== undefined) return { conditions, scores: undefined, error, retry };
  const isUsable = latestValue?.dataset.revision === dataset.revision;
  return { ...(isUsable ? latestValue : { conditions: NO_CONDITIONS, scores: undefined }), error, retry };
}

const NO_CONDITIONS: readonly Condition[] = [];
