/**
 * Combines the held-out margins of several features into calibrated probabilities, by penalised likelihood.
 *
 *   P(class) = softmax(sum over features of weight x margin + the class's bias),  weights >= 0
 *
 * The priors are centred on values that work without any held-out example, so accuracy grows smoothly with their count.
 */
import { findIndices, mean, range, sum, takeElements } from '../../math/arrays.ts';
import { createZeroMatrix, getRows, type Matrix, stackRows } from '../../math/matrix.ts';
import { computeFusedLogits, type Fusion, MIN_WEIGHT, minimiseObjective, UNSEEN_CLASS } from './softmax-regression.ts';

/** The prior's standard deviation of the logits of a row, from `FULL_CONFIDENCE_CLASS_COUNT` classes up. */
const LOGIT_STANDARD_DEVIATION = 1.4;
/** With fewer classes, the margins say less about their own scale, and the prior is less confident. */
const FULL_CONFIDENCE_CLASS_COUNT = 15;
/** The margins' variance is shrunk towards 1 as if by this many observations, which errs towards low confidence. */
const VARIANCE_PSEUDO_COUNT = 4;
const SCALE_SAMPLE_SIZE = 50;
/** Of a feature's weight, relative to the total. */
const WEIGHT_STANDARD_DEVIATION = 0.2;
/** The prior weight of the pretrained models together, and the standard deviation of each one's. */
const PRETRAINED_FRACTION = 0.65;
const FAMILY_STANDARD_DEVIATION = 0.7;
const SIZE_WEIGHT_PRECISION = 4;
const BIAS_PRECISION = 4;
/** The bias of a class without training examples. */
const ABSENT_CLASS_BIAS = -30;
/** Examples of `UNSEEN_CLASS` keep classes of one example from being suppressed; more lets those win too often. */
const UNSEEN_CLASS_WEIGHT = 0.5;
/** The precision that holds a parameter at its prior mean. */
const FIXED_PRECISION = 1e9;

/** Returns `rows` x classes. With many classes, the margins of all examples would not fit in memory. */
export type GetMargins = (rows: readonly number[]) => Matrix;

/** The margins of one set of models on examples that they did not train on. */
export interface HeldOutBlock {
  /** For each feature. */
  readonly margins: readonly GetMargins[];
  /** Each example's class, or -1 to exclude it. */
  readonly classes: readonly number[];
  /** Each class's count of groups that the models trained on. */
  readonly groupCounts: readonly number[];
}

export interface FusionPrior {
  /** The features' relative weights. */
  readonly featureWeights: readonly number[];
  /** The features that are pretrained models. Each is weighed against all the others together, even if `isFixed`. */
  readonly pretrainedFeatures?: readonly number[];
  /** The weight of an example of each class. */
  readonly classWeights: readonly number[];
  /** Each class's count of training groups. */
  readonly groupCounts: readonly number[];
  /** Fits only the overall scale of the logits, which changes no prediction. */
  readonly isFixed: boolean;
}

/** Features that are first weighed as one. Its `weights` cover all features and sum to 1, and `fraction` is its prior. */
interface Family {
  readonly weights: readonly number[];
  readonly fraction: number;
}

/** One for each pretrained model, and one for all other features. */
function listFamilies(featureWeights: readonly number[], pretrainedFeatures: readonly number[]): Family[] {
  const otherWeights = featureWeights.map((weight, feature) => (pretrainedFeatures.includes(feature) ? 0 : weight));
  const otherTotal = sum(otherWeights);
  const pretrainedFraction = pretrainedFeatures.length === 0 ? 0 : otherTotal === 0 ? 1 : PRETRAINED_FRACTION;
  return [
    ...pretrainedFeatures.map((feature) => ({
      weights: featureWeights.map((_, other) => Number(other === feature)),
      fraction: pretrainedFraction / pretrainedFeatures.length,
    })),
    { weights: otherWeights.map((weight) => weight / otherTotal), fraction: 1 - pretrainedFraction },
  ].filter(({ fraction }) => fraction > 0);
}

function combineFamilies(families: readonly Family[], familyWeights: readonly number[]): number[] {
  return families[0].weights.map((_, feature) =>
    sum(families.map(({ weights }, index) => weights[feature] * familyWeights[index])),
  );
}

const computeLogSizes = (groupCounts: readonly number[]) =>
  Float32Array.from(groupCounts, (count) => Math.log(count || 1));

/** The standard deviation of the weighted margins within a row. It needs no label, so one example per class will do. */
function estimateMarginScale(blocks: readonly HeldOutBlock[], weights: readonly number[]): number {
  let [squares, degreesOfFreedom] = [0, 0];
  for (const { margins, classes, groupCounts } of blocks) {
    const trainedClasses = findIndices(groupCounts, Boolean);
    const rows = findIndices(classes, (output) => output >= 0).slice(0, SCALE_SAMPLE_SIZE);
    const sampleMargins = margins.map((getMargins) => getMargins(rows));
    for (const logits of getRows(computeFusedLogits({ weights, biases: groupCounts.map(() => 0) }, sampleMargins))) {
      const values = takeElements(logits, trainedClasses);
      const centre = mean(values);
      squares += sum(values.map((value) => (value - centre) ** 2));
      degreesOfFreedom += Math.max(values.length - 1, 0);
    }
  }
  const variance = Math.max(squares / (degreesOfFreedom || 1), 1e-4);
  return Math.sqrt(variance ** (degreesOfFreedom / (degreesOfFreedom + VARIANCE_PSEUDO_COUNT)));
}

/**
 * `sizeMargins` holds the log of each class's size, as one more feature, so that the biases of rare classes, which
 * have too few examples each, are fitted together.
 */
function mergeBlocks(blocks: readonly HeldOutBlock[], classWeights: readonly number[], maxMarginCount: number) {
  const classCount = blocks[0].groupCounts.length;
  const includedRows = blocks.map(({ classes }) => findIndices(classes, (output) => output >= 0));
  const stride = Math.ceil((sum(includedRows.map(({ length }) => length)) * classCount) / maxMarginCount);
  let position = 0;
  const sampledRows = includedRows.map((rows) => rows.filter(() => position++ % stride === 0));
  const classes = blocks.flatMap(({ classes: blockClasses, groupCounts }, index) =>
    takeElements(blockClasses, sampledRows[index]).map((output) => (groupCounts[output] ? output : UNSEEN_CLASS)),
  );
  const margins = range(blocks[0].margins.length).map((feature) => {
    const merged = createZeroMatrix(classes.length, classCount);
    let offset = 0;
    blocks.forEach((block, index) => {
      const { data } = block.margins[feature](sampledRows[index]);
      merged.data.set(data, offset);
      offset += data.length;
    });
    return merged;
  });
  const sizeRows = blocks.flatMap(({ groupCounts }, index) => {
    const logSizes = computeLogSizes(groupCounts);
    return sampledRows[index].map(() => logSizes);
  });
  return {
    classes,
    exampleWeights: classes.map((output) => (output === UNSEEN_CLASS ? UNSEEN_CLASS_WEIGHT : classWeights[output])),
    margins,
    sizeMargins: stackRows(sizeRows, classCount),
  };
}

/** `likelihood` is the geometric mean of the probability given to the true class. */
export function fitFusion(
  blocks: readonly HeldOutBlock[],
  { featureWeights, pretrainedFeatures = [], classWeights, groupCounts, isFixed }: FusionPrior,
  maxMarginCount: number,
): { fusion: Fusion; likelihood: number } {
  const families = listFamilies(featureWeights, pretrainedFeatures);
  const relativeWeights = combineFamilies(
    families,
    families.map(({ fraction }) => fraction),
  );
  const typicalScale = LOGIT_STANDARD_DEVIATION / estimateMarginScale(blocks, relativeWeights);
  const priorScale = typicalScale * Math.min(Math.log(groupCounts.length) / Math.log(FULL_CONFIDENCE_CLASS_COUNT), 1);
  const { margins, sizeMargins, classes, exampleWeights } = mergeBlocks(blocks, classWeights, maxMarginCount);
  const zeros = groupCounts.map(() => 0);
  const fitWeights = (featureMargins: readonly Matrix[], means: readonly number[], deviation: number, start?: Fusion) =>
    minimiseObjective(
      {
        margins: [...featureMargins, sizeMargins],
        classes,
        exampleWeights,
        weightMeans: [...means, 0],
        weightPrecisions: [...means.map(() => deviation ** -2), isFixed ? FIXED_PRECISION : SIZE_WEIGHT_PRECISION],
        // A weighted example is still one observation.
        biasPrecisions: classWeights.map((weight) =>
          isFixed ? FIXED_PRECISION : BIAS_PRECISION * Math.max(weight, 1),
        ),
      },
      { weights: [...means, start?.weights.at(-1) ?? (isFixed ? 0 : MIN_WEIGHT)], biases: start?.biases ?? zeros },
    );

  // First the overall scale, so that the prior can hold the features' proportions without limiting the confidence.
  const combinedMargins = computeFusedLogits({ weights: relativeWeights, biases: zeros }, margins);
  let best = fitWeights([combinedMargins], [priorScale], typicalScale);
  // A few unlucky examples must not switch the features off and leave the prediction to the biases.
  const minScale = priorScale / Math.sqrt(1 + classes.filter((output) => output !== UNSEEN_CLASS).length / 10);
  const scale = Math.max(best.fusion.weights[0], minScale);
  let weights = relativeWeights.map((weight) => weight * scale);
  const raiseToMinScale = (fittedWeights: readonly number[]) =>
    fittedWeights.map(
      (weight, feature) => weight + Math.max(minScale - sum(fittedWeights), 0) * relativeWeights[feature],
    );
  if (families.length > 1) {
    best = fitWeights(
      families.map((family) => computeFusedLogits({ weights: family.weights, biases: zeros }, margins)),
      families.map(({ fraction }) => fraction * scale),
      FAMILY_STANDARD_DEVIATION * Math.max(scale, typicalScale),
      best.fusion,
    );
    weights = raiseToMinScale(combineFamilies(families, best.fusion.weights));
  }
  if (!isFixed && weights.length > families.length) {
    best = fitWeights(margins, weights, WEIGHT_STANDARD_DEVIATION * Math.max(scale, typicalScale), best.fusion);
    weights = raiseToMinScale(best.fusion.weights.slice(0, -1));
  }
  const sizeWeight = best.fusion.weights.at(-1) ?? 0;
  const biases = groupCounts.map((count, output) => {
    if (count === 0) return ABSENT_CLASS_BIAS;
    return isFixed ? 0 : sizeWeight * Math.log(count) + best.fusion.biases[output];
  });
  return { fusion: { weights, biases }, likelihood: best.likelihood };
}
