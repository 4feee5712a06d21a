// The transformer's operations on tfjs in float32: the reference on its WASM backend, and the fast path on WebGPU.
import * as tf from '@tensorflow/tfjs-core';
import type { Matrix } from '../math/matrix.ts';
import { HEAD_WIDTH, NORM_EPSILON, type Operations, type Runtime } from './transformer.ts';
import type { Weights } from './weights.ts';

export type GeluForm = 'erf' | 'tanh';

/** Where tfjs computes. */
export interface Device {
  readonly batchSize: number;
  /** Calls `submit` at once, with this device as tfjs's backend, and waits for its result. */
  execute<T>(submit: () => T | Promise<T>): Promise<T>;
}

/** The backend that `startTensors` selected. */
export const DEFAULT_DEVICE: Device = {
  batchSize: 4,
  execute: (submit) => new Promise((resolve) => resolve(submit())),
};

function splitHeads(x: tf.Tensor, sequenceCount: number, axes: number[]): tf.Tensor {
  return tf.transpose(tf.reshape(x, [sequenceCount, x.shape[0] / sequenceCount, -1, HEAD_WIDTH]), axes);
}

function computeNormalCdf(x: tf.Tensor, form: GeluForm): tf.Tensor {
  if (form === 'erf') return tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5);
  // A sigmoid of a clipped argument, because some GPUs return NaN once an exponential overflows.
  const clipped = tf.clipByValue(x, -8, 8);
  const slope = 2 * Math.sqrt(2 / Math.PI);
  return tf.sigmoid(tf.mul(clipped, tf.add(tf.mul(tf.square(clipped), 0.044715 * slope), slope)));
}

function createOperations(parameters: Readonly<Record<string, tf.Tensor>>, geluForm: GeluForm): Operations<tf.Tensor> {
  return {
    hasTensor: (name) => name in parameters,
    upload: ({ rows, cols, data }) => tf.tensor2d(data, [rows, cols]),
    linear: (x, layer) =>
      tf.fused.matMul({ a: x, b: parameters[`${layer}.weight`], bias: parameters[`${layer}.bias`] }),
    normalise: (x, layer) =>
      tf.tidy(() => {
        const centred = tf.sub(x, tf.mean(x, 1, true));
        const factors = tf.rsqrt(tf.add(tf.mean(tf.square(centred), 1, true), NORM_EPSILON));
        return tf.add(tf.mul(tf.mul(centred, factors), parameters[`${layer}.weight`]), parameters[`${layer}.bias`]);
      }),
    gelu: (x) => tf.tidy(() => tf.mul(x, computeNormalCdf(x, geluForm))),
    scale: (x, name) => tf.mul(x, parameters[name]),
    add: (x, addend) => tf.reshape(tf.add(tf.reshape(x, [-1, ...addend.shape]), addend), x.shape),
    attend: (queries, keys, values, sequenceCount) =>
      tf.tidy(() => {
        const scaledQueries = splitHeads(tf.mul(queries, HEAD_WIDTH ** -0.5), sequenceCount, [0, 2, 1, 3]);
        const probabilities = tf.softmax(tf.matMul(scaledQueries, splitHeads(keys, sequenceCount, [0, 2, 3, 1])));
        const attended = tf.matMul(probabilities, splitHeads(values, sequenceCount, [0, 2, 1, 3]));
        return tf.reshape(tf.transpose(attended, [0, 2, 1, 3]), queries.shape);
      }),
    update(x, compute) {
      const result = tf.tidy(() => compute(x));
      x.dispose();
      return result;
    },
  };
}

async function downloadTensor(tensor: tf.Tensor): Promise<Matrix> {
  try {
    const data = await tensor.data<'float32'>();
    if (!data.every(Number.isFinite)) throw new Error('The encoder computed a value that is not finite.');
    return { rows: tensor.shape[0], cols: tensor.size / tensor.shape[0], data };
  } finally {
    tensor.dispose();
  }
}

export async function loadTfjsRuntime(weights: Weights, geluForm: GeluForm, device: Device): Promise<Runtime> {
  const parameters: Record<string, tf.Tensor> = {};
  try {
    for (const [name, { kind }] of weights.tensors) {
      if (kind === 'table' || kind === 'tokens') continue;
      const { rows, cols, data } = await weights.readFloats(name);
      await device.execute(() => {
        // A transposed copy is ten times faster than the transpose flag.
        parameters[name] = tf.tidy(() =>
          kind === 'vector' ? tf.tensor1d(data) : tf.transpose(tf.tensor2d(data, [rows, cols])),
        );
      });
    }
  } catch (error) {
    tf.dispose(parameters);
    throw error;
  }
  const operations = createOperations(parameters, geluForm);
  return {
    batchSize: device.batchSize,
    run: (compute) => device.execute(() => Promise.all(tf.tidy(() => compute(operations)).map(downloadTensor))),
    dispose: () => tf.dispose(parameters),
  };
}
