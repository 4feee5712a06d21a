// What a fill run learns. Plain data, with finite numbers only. docs/filling-method.md describes the method.
import type { Descriptions } from '../../learn/descriptions.ts';
import type { NoveltyDetector } from '../../learn/novelty.ts';
import type { Matrix } from '../../math/matrix.ts';
import type { Features, Vectors } from '../../math/vectors.ts';
import type { Lexicon } from '../../text/lexicon.ts';

export interface FillModel {
  /** One for each image feature. All columns share them. */
  readonly kernelMaps: readonly (KernelMap | null)[];
  /** Fitted on the images of the rows that have a value. Absent where they are too few. */
  readonly novelty?: NoveltyDetector;
  readonly columns: readonly ColumnModel[];
}

/** Makes a linear model on a dense feature as flexible as a Gaussian kernel. Fisher vectors need none. */
export interface KernelMap {
  readonly landmarks: Features;
  readonly meanSquaredDistance: number;
  readonly whitener: Matrix;
}

export interface ColumnValues {
  readonly isMultiLabel: boolean;
  readonly values: readonly string[];
  /** What a cell can be: for each choice, its indices in `values`. Choice `i` is value `i`, and combinations follow. */
  readonly choiceValues: readonly (readonly number[])[];
}

export interface ColumnModel extends ColumnValues {
  readonly column: string;
  readonly reason?: string;
  readonly fields: readonly Field[];
  /** One for each of `ColumnInputs.vectors`. */
  readonly regressions: readonly Regression[];
  /** For each value that is regressed, the fraction of the examples that have it. The rarest values are not. */
  readonly valuePriors: Float32Array;
  /** For each choice, the examples that have it. */
  readonly exampleCounts: Float32Array;
  /** The commonest values' names, where the recipe has the text model. */
  readonly descriptions?: Descriptions;
  readonly patterns: readonly Pattern[];
  readonly sampling: Sampling;
}

/** A text column, the description or another target column, as an input. */
export interface Field {
  /** Empty for the description: the part of a record's text that is in no other field. */
  readonly column: string;
  readonly isText: boolean;
  readonly lexicon: Lexicon;
}

export interface Regression {
  /** One row for each of `valuePriors`. */
  readonly weights: Vectors;
  readonly biases: Float32Array;
}

/** How the calibration examples were chosen, which decides how their class priors are corrected. */
export interface Sampling {
  /** They are given cells, and enough of them to count as a random sample unless the gaps show otherwise. */
  readonly isRandom: boolean;
  /** For each choice, the examples that may have been chosen for their value. */
  readonly stratifiedCounts: Float32Array;
  /** The examples that were chosen before their value was known, as by "Ask me". */
  readonly activeCount: number;
}

/** The likeliest choices of each row. Both arrays are rows x `POSTERIOR_SIZE`, padded with -1 and 0. */
export interface Posteriors {
  readonly choices: Int32Array;
  readonly probabilities: Float32Array;
  /** For each row, bit `rank` says that its text names the choice of that rank. */
  readonly namedRanks: Uint8Array;
}

export const POSTERIOR_SIZE = 6;

/** How to judge a row that has one combination of inputs. */
export interface Pattern {
  /** A bit mask, as in `ColumnInputs.masks`. */
  readonly mask: number;
  /** One for each source. */
  readonly weights: readonly number[];
  /** The coefficients of the logistic regression that gives the likeliest choice its confidence. */
  readonly calibration: readonly number[];
  /** Scales every confidence. It is below any threshold where the pattern did no better than guessing. */
  readonly maxConfidence: number;
  /** Out-of-fold predictions from these inputs alone, from which thresholds are derived for any set of gaps. */
  readonly samples: CalibrationSamples;
}

interface CalibrationSamples extends Posteriors {
  /** -1 where no other group has the value, so that it could not have been predicted. */
  readonly trueChoices: Int32Array;
  readonly groupSizes: Int32Array;
}
