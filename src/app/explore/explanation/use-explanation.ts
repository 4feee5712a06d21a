// Which prediction the detail panel explains, and the engine's responses about it.
import { useState } from 'react';
import { create } from 'zustand';
import type { Dataset } from '../../../dataset/dataset.ts';
import { type DataRecord, findRecordIndex } from '../../../dataset/record.ts';
import { isTextExtractor, type Run, type ScoredRun } from '../../../pipeline/run.ts';
import { listPredictions, type Prediction } from '../../../workspace/explore/explanations.ts';
import { findSearchedPrediction, parseQuery } from '../../../workspace/explore/search.ts';
import { useRoute } from '../../state/route.ts';
import { workspace } from '../../store.ts';
import { useAsyncValue } from '../../use-async-value.ts';
import { useDatasetTokeniser } from '../../use-tokeniser.ts';

/** So that stepping through images piles up no work, and stepping back is instant. */
export const DETAIL_REQUEST_OPTIONS = { isCached: true, isQueued: true };

/** The choice persists from one image to the next. */
const useOverlay = create<{ readonly selected?: string }>(() => ({}));

export function selectOverlay(selected: string): void {
  useOverlay.setState({ selected });
}

export const getPredictionKey = ({ run, output }: Prediction) => `${run.result.job} ${output}`;

export type ExplanationState = ReturnType<typeof useExplanation>;

/** `runs` are the selected runs that contain `record`. */
export function useExplanation(dataset: Dataset, record: DataRecord, runs: readonly Run[], imageIndex = 0) {
  const { screen, params } = useRoute();
  const [choice, setChoice] = useState<{ recordId: string; key: string }>();
  const [classes, terms] = ['categories', 'attributes'].map((job) =>
    runs.flatMap((run) =>
      run.result.job === job ? listPredictions(run as ScoredRun, findRecordIndex(run.records, record.id)) : [],
    ),
  );
  const predictions = [...classes, ...terms];
  const term = params.get('term');
  const displayedTerm = terms.find(({ name, output }) =>
    term === null ? screen === 'attributes' && output === 0 : name === term,
  );
  const classNames = classes.at(0)?.run.model.outputs ?? [];
  const query = (screen === 'explore' && params.get('q')) || '';
  const tokeniser = useDatasetTokeniser(query ? dataset : undefined);
  const conditions = query
    ? parseQuery(query, { classes: classNames, attributes: terms.map(({ name }) => name), tokeniser })
    : [];
  const defaultPrediction = findSearchedPrediction(predictions, conditions) ?? displayedTerm ?? predictions.at(0);
  const prediction =
    predictions.find((other) => choice?.recordId === record.id && getPredictionKey(other) === choice.key) ??
    defaultPrediction;

  const run = prediction?.run;
  const extractors = run?.model.extractors ?? [];
  const usesText = extractors.some(isTextExtractor);
  // Embeddings that came with the data cannot be computed again for a partly hidden image.
  const hasHeatmap =
    !extractors.every(isTextExtractor) && extractors.every(({ settings }) => settings.kind !== 'embeddings');
  const overlays = ['Photo', ...(!hasHeatmap ? [] : ['What counted']), 'Keypoints'];
  // On other screens the user comes to judge the image itself, so its colours stay unchanged.
  const requested = useOverlay(({ selected }) => selected) ?? (screen === 'categories' ? 'What counted' : 'Photo');
  const overlay = overlays.includes(requested) ? requested : 'Photo';
  const path = record.images[imageIndex];
  const key = [dataset.id, run?.id, record.id, path];
  return {
    classes,
    terms,
    prediction,
    /** The search that found the record, and the text that it looked in. */
    search: { conditions, text: record.text, tokeniser },
    /** The run whose scores head the panel. */
    leading: defaultPrediction?.run,
    usesText,
    hasHeatmap,
    overlays,
    overlay,
    selectPrediction: (selected: Prediction) => setChoice({ recordId: record.id, key: getPredictionKey(selected) }),
    inspection: useAsyncValue(
      path === undefined ? undefined : ['inspection', ...key],
      () => workspace.inspectImage(dataset, path, run?.model.recipe),
      DETAIL_REQUEST_OPTIONS,
    ),
    explanation: useAsyncValue(
      usesText || overlay === 'What counted' ? ['explanation', ...key] : undefined,
      () => workspace.explainRecord(prediction!.run, prediction!.row, path),
      DETAIL_REQUEST_OPTIONS,
    ),
  };
}
