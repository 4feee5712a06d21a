// Which images are listed beside the metrics. A view is part of the address, so Back returns to the previous one.
import type { Split } from '../../dataset/record.ts';
import type { JobRun } from '../../pipeline/run.ts';
import { findPredictions, getCategoryMetrics, NOVEL_CLASS_NAME } from '../../workspace/metrics/categories.ts';
import { rankRecords } from '../../workspace/metrics/rankings.ts';
import { setParams } from '../state/route.ts';

export const SPLIT_TITLES = { train: 'Training, cross-validated', validation: 'Validation', test: 'Test' };
export const SPLITS = Object.keys(SPLIT_TITLES) as Split[];

/** The property names are those of the address's parameters. */
export interface View {
  /** The true class. */
  readonly is?: string;
  /** The predicted class. */
  readonly as?: string;
  /** The class to rank by. */
  readonly rank?: string;
  readonly list?: string;
}

export function showView(view: View, otherParams: { tab?: string; variant?: number } = {}): void {
  setParams({ is: undefined, as: undefined, rank: undefined, list: undefined, ...view, ...otherParams });
}

/** Drops class names that `run` does not have, as after another run was selected. */
export function parseView(params: URLSearchParams, run: JobRun<'categories'>): View {
  const { classes, variants, unlabelled } = getCategoryMetrics(run);
  const [is, as, rank] = ['is', 'as', 'rank'].map((param) => classes.find((name) => name === params.get(param)));
  const { right, total } = variants[0];
  const defaultList = total === 0 || unlabelled.length > 4 * total ? 'unlabelled' : right < total ? 'wrong' : 'all';
  return { is, as, rank, list: params.get('list') ?? ((is ?? as ?? rank) === undefined ? defaultList : undefined) };
}

export interface Listing {
  readonly title: string;
  readonly help: string;
  readonly order: readonly number[];
}

function getTitle({ is, as, list }: View): string {
  if (list === 'unlabelled')
    return as === undefined ? 'Predictions for unlabelled images' : `Unlabelled, predicted as ${as}`;
  if (list === 'wrong') return 'Mistakes';
  if (list === 'novel') return NOVEL_CLASS_NAME;
  if (is === undefined) return as === undefined ? 'All scored images' : `Predicted as ${as}`;
  return as === undefined ? `Labelled ${is}` : `Labelled ${is}, predicted as ${as}`;
}

export function createListing(view: View, run: JobRun<'categories'>, variantIndex: number): Listing {
  const { is, as, rank, list } = view;
  const variant = run.result.variants[variantIndex] ?? run.result.variants[0];
  if (rank !== undefined) {
    return {
      title: `Ranked for ${rank}`,
      help: run.applied ? 'The likeliest first.' : 'Images that the model did not learn from, the likeliest first.',
      order: rankRecords(run, run.model.outputs.indexOf(rank), { scores: variant.scores }),
    };
  }
  if (list === 'crossing') {
    return {
      title: 'Duplicates across the split',
      help: 'Near-identical images, side by side, of which some train and some test.',
      order: getCategoryMetrics(run).leakingDuplicates.flat(),
    };
  }
  const subset = list === 'unlabelled' || list === 'wrong' || list === 'novel' ? list : undefined;
  const split = SPLITS.find((name) => name === list);
  return {
    title: split ? `Split: ${SPLIT_TITLES[split].toLowerCase()}` : getTitle(view),
    help:
      list === 'novel'
        ? 'These are unlike every class, so no class is predicted. L gives one a label.'
        : 'The surest first. Y takes the prediction as the label; N or L gives another.',
    order: findPredictions(run, { trueClass: is, predictedClass: as, subset, split }, variant),
  };
}
