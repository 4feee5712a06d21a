// Outputs that are described in words, as a text model scores its image embeddings against them.
import { argMax } from '../math/arrays.ts';
import { getRows, type Matrix } from '../math/matrix.ts';
import { projectFeatures } from '../math/products.ts';
import type { Vectors } from '../math/vectors.ts';

/** "None of these". Its logit is that of the best row of `weights` plus `margin`, and at least `minLogit`. */
export interface Background {
  readonly weights: Matrix;
  readonly margin: number;
  readonly minLogit: number;
}

export interface Descriptions {
  /** outputs x the embeddings' width. A row's dot product with an embedding is a logit. */
  readonly weights: Matrix;
  readonly background: Background;
}

/** One for each of `embeddings`. */
export function computeBackgroundLogits({ weights, margin, minLogit }: Background, embeddings: Vectors): Float32Array {
  const rows = getRows(projectFeatures([embeddings], weights));
  return Float32Array.from(rows, (row) => Math.max(row[argMax(row)] + margin, minLogit));
}

/** embeddings x outputs: the log-odds of each output against the background. */
export function scoreDescriptions({ weights, background }: Descriptions, embeddings: Vectors): Matrix {
  const scores = projectFeatures([embeddings], weights);
  computeBackgroundLogits(background, embeddings).forEach((logit, row) => {
    for (let output = 0; output < scores.cols; output++) scores.data[row * scores.cols + output] -= logit;
  });
  return scores;
}
