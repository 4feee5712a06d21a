/**
 * Platt's probabilities, fitted by Newton's method as LIBSVM does (Lin, Lin and Weng, 2007).
 *
 *   p = sigmoid(slope x decision + offset)
 *
 * The targets are (positives + 1) / (positives + 2) and 1 / (negatives + 2).
 */
import { mean, sigmoid, sum } from '../math/arrays.ts';

/** LIBSVM's A and B are minus these. */
export interface Sigmoid {
  /** Above 0, so that probabilities rank as decisions do. */
  readonly slope: number;
  readonly offset: number;
}

/** Of the log-odds: small enough to stay at the prior, large enough to preserve the ranking. */
const MIN_STANDARD_DEVIATION = 0.01;

function computeCrossEntropy(values: Float64Array, targets: Float64Array, { slope, offset }: Sigmoid): number {
  return values.reduce((total, value, index) => {
    const logOdds = slope * value + offset;
    return total + Math.max(logOdds, 0) + Math.log1p(Math.exp(-Math.abs(logOdds))) - targets[index] * logOdds;
  }, 0);
}

function minimiseCrossEntropy(values: Float64Array, targets: Float64Array, start: Sigmoid): Sigmoid {
  let current = start;
  for (let iteration = 0; iteration < 100; iteration++) {
    const { slope, offset } = current;
    let [slopeGradient, offsetGradient, slopeHessian, mixedHessian, offsetHessian] = [0, 0, 1e-12, 0, 1e-12];
    values.forEach((value, index) => {
      const probability = sigmoid(slope * value + offset);
      slopeGradient += (probability - targets[index]) * value;
      offsetGradient += probability - targets[index];
      slopeHessian += probability * (1 - probability) * value * value;
      mixedHessian += probability * (1 - probability) * value;
      offsetHessian += probability * (1 - probability);
    });
    if (Math.hypot(slopeGradient, offsetGradient) < 1e-5) break;
    const determinant = slopeHessian * offsetHessian - mixedHessian ** 2;
    const slopeStep = (mixedHessian * offsetGradient - offsetHessian * slopeGradient) / determinant;
    const offsetStep = (mixedHessian * slopeGradient - slopeHessian * offsetGradient) / determinant;
    const loss = computeCrossEntropy(values, targets, current);
    for (let stepSize = 1; ; stepSize /= 2) {
      if (stepSize < 1e-10) return current;
      const next = { slope: slope + stepSize * slopeStep, offset: offset + stepSize * offsetStep };
      if (computeCrossEntropy(values, targets, next) < loss) {
        current = next;
        break;
      }
    }
  }
  return current;
}

/** `decisions` should come from models that did not see the example. `signs` are above 0 for a positive. */
export function fitSigmoid(decisions: Float64Array, signs: Float64Array): Sigmoid {
  if (signs.length === 0) return { slope: 1, offset: 0 };
  const positiveCount = signs.filter((sign) => sign > 0).length;
  const negativeCount = signs.length - positiveCount;
  const targets = signs.map((sign) => (sign > 0 ? (positiveCount + 1) / (positiveCount + 2) : 1 / (negativeCount + 2)));
  // Standardised, because a weak classifier's decisions differ only in their fifth digit.
  const centre = mean(decisions);
  const standardDeviation = Math.sqrt(mean(decisions.map((decision) => (decision - centre) ** 2)));
  const scale = standardDeviation > 1e-9 ? standardDeviation : 1;
  const standardised = decisions.map((decision) => (decision - centre) / scale);

  const prior = { slope: MIN_STANDARD_DEVIATION, offset: Math.log(sum(targets) / (signs.length - sum(targets))) };
  const fitted = minimiseCrossEntropy(standardised, targets, prior);
  // A weak classifier's folds can give a negative slope by chance, which would invert its ranking.
  const { slope, offset } = fitted.slope > MIN_STANDARD_DEVIATION ? fitted : prior;
  return { slope: slope / scale, offset: offset - (slope * centre) / scale };
}
