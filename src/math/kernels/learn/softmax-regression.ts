// The likelihood of a softmax over weighted margins and class biases. Each lane is one example.
import { allocate } from '../shared/memory';
import { computeLogLanes, exponentiateLanes } from './transcendentals';

function accumulate(address: usize, addend: v128): void {
  v128.store(address, f32x4.add(v128.load(address), addend));
}

/** Writes e^(logit - the largest logit) for each class, and returns their sum. */
function writeExponentials(
  margins: usize,
  classCount: i32,
  weightCount: i32,
  weights: usize,
  biases: usize,
  out: usize,
): v128 {
  let maxima = f32x4.splat(-Infinity);
  for (let output = 0; output < classCount; output++) {
    let logits = v128.load32_splat(biases + output * 4);
    for (let a = 0; a < weightCount; a++, margins += 16)
      logits = f32x4.add(logits, f32x4.mul(v128.load32_splat(weights + a * 4), v128.load(margins)));
    v128.store(out + output * 16, logits);
    maxima = f32x4.pmax(maxima, logits);
  }
  let totals = f32x4.splat(0);
  for (let address = out, end = out + classCount * 16; address < end; address += 16) {
    const exponentials = inline.always(exponentiateLanes(f32x4.sub(v128.load(address), maxima)));
    v128.store(address, exponentials);
    totals = f32x4.add(totals, exponentials);
  }
  return totals;
}

/** The sum over the classes of `factors` x `values`, whose vectors are `stride` bytes apart. */
function sumProducts(factors: usize, values: usize, stride: i32, classCount: i32): v128 {
  let total = f32x4.splat(0);
  for (const end = factors + classCount * 16; factors < end; factors += 16, values += stride)
    total = f32x4.add(total, f32x4.mul(v128.load(factors), v128.load(values)));
  return total;
}

/**
 * `margins` is groups of four examples x classes x weights x 4. For an example whose class is -1, every class whose last
 * margin is 0 counts as correct. Adds four lanes to `out` for each of: the weighted negative log-likelihood, its gradient
 * by `weights`, the lower triangle of that Hessian, its gradient by `biases`, and a bound on the diagonal of that Hessian.
 */
export function computeSoftmaxDerivatives(
  margins: usize,
  classes: usize,
  exampleWeights: usize,
  exampleCount: i32,
  classCount: i32,
  weightCount: i32,
  weights: usize,
  biases: usize,
  out: usize,
): void {
  const stride = weightCount * 16;
  const gradient = out + 16;
  const hessian = gradient + stride;
  const biasGradient = hessian + weightCount * (weightCount + 1) * 8;
  const biasHessian = biasGradient + classCount * 16;
  const probabilities = allocate(classCount * 16);
  const residuals = allocate(classCount * 16);
  const deviations = allocate(classCount * 16);
  const means = allocate(stride);
  for (let example = 0; example < exampleCount; example += 4, margins += classCount * stride) {
    const totals = writeExponentials(margins, classCount, weightCount, weights, biases, probabilities);
    const normaliser = f32x4.div(f32x4.splat(1), totals);
    const trueClasses = v128.load(classes + example * 4);
    const isUnseen = i32x4.lt_s(trueClasses, i32x4.splat(0));
    let trueMass = f32x4.splat(1e-30);
    for (let output = 0; output < classCount; output++) {
      const probability = f32x4.mul(v128.load(probabilities + output * 16), normaliser);
      const isRare = f32x4.eq(v128.load(margins + (output + 1) * stride - 16), f32x4.splat(0));
      const isTrue = v128.or(i32x4.eq(trueClasses, i32x4.splat(output)), v128.and(isUnseen, isRare));
      const trueProbability = v128.and(probability, isTrue);
      v128.store(probabilities + output * 16, probability);
      v128.store(residuals + output * 16, trueProbability);
      trueMass = f32x4.add(trueMass, trueProbability);
    }
    const weight = v128.load(exampleWeights + example * 4);
    accumulate(out, f32x4.neg(f32x4.mul(weight, computeLogLanes(trueMass))));
    const trueWeight = f32x4.div(weight, trueMass);
    for (let offset = 0; offset < classCount * 16; offset += 16) {
      const weighted = f32x4.mul(weight, v128.load(probabilities + offset));
      const residual = f32x4.sub(weighted, f32x4.mul(trueWeight, v128.load(residuals + offset)));
      v128.store(residuals + offset, residual);
      accumulate(biasGradient + offset, residual);
      accumulate(biasHessian + offset, weighted);
    }
    for (let a = 0, entry = hessian; a < weightCount; a++) {
      const source = margins + a * 16;
      const mean = inline.always(sumProducts(probabilities, source, stride, classCount));
      v128.store(means + a * 16, mean);
      accumulate(gradient + a * 16, inline.always(sumProducts(residuals, source, stride, classCount)));
      let deviationSum = f32x4.splat(0);
      for (let output = 0; output < classCount; output++) {
        const centred = f32x4.sub(v128.load(source + output * stride), mean);
        const deviation = f32x4.mul(centred, v128.load(probabilities + output * 16));
        v128.store(deviations + output * 16, deviation);
        deviationSum = f32x4.add(deviationSum, deviation);
      }
      for (let b = 0; b <= a; b++, entry += 16) {
        // `deviationSum` is 0 except for rounding error, which the second term cancels.
        const moment = inline.always(sumProducts(deviations, margins + b * 16, stride, classCount));
        accumulate(entry, f32x4.mul(weight, f32x4.sub(moment, f32x4.mul(deviationSum, v128.load(means + b * 16)))));
      }
    }
  }
}
