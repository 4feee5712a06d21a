// Stemmers load on demand. Until they have, words are matched by case and English plural alone.
import type { Dataset } from '../dataset/dataset.ts';
import type { Model } from '../pipeline/run.ts';
import { loadTokeniser } from '../text/load-tokeniser.ts';
import { BASIC_TOKENISER, type Tokeniser } from '../text/tokeniser.ts';
import { workspace } from './store.ts';
import { useAsyncValue } from './use-async-value.ts';

const OPTIONS = { isCached: true };

/** For searching. Without a `dataset`, nothing is loaded. */
export function useDatasetTokeniser(dataset: Dataset | undefined): Tokeniser {
  const key = dataset && ['tokeniser', dataset.records];
  return useAsyncValue(key, () => workspace.loadDatasetTokeniser(dataset!), OPTIONS).value ?? BASIC_TOKENISER;
}

/** For showing the mentions that an attributes model was trained on. */
export function useModelTokeniser(model: Model | undefined): Tokeniser {
  const key = model?.tokeniser && ['tokeniser', model.tokeniser];
  return useAsyncValue(key, () => loadTokeniser(model?.tokeniser), OPTIONS).value ?? BASIC_TOKENISER;
}
