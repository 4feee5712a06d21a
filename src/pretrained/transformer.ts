// The pre-norm transformer (Dosovitskiy et al., 2021) of all three encoders, over the operations that a backend supplies.
import type { Matrix } from '../math/matrix.ts';

export const HEAD_WIDTH = 64;
export const NORM_EPSILON = 1e-6;

/**
 * A `Tensor` is a matrix with a row per token, and a batch's sequences follow one another. A `layer` names weights.
 * `gelu`, `scale` and `add` may overwrite their first argument.
 */
export interface Operations<Tensor> {
  hasTensor(name: string): boolean;
  upload(matrix: Matrix): Tensor;
  linear(x: Tensor, layer: string): Tensor;
  normalise(x: Tensor, layer: string): Tensor;
  gelu(x: Tensor): Tensor;
  /** Multiplies each row by the vector `name`. */
  scale(x: Tensor, name: string): Tensor;
  /** The rows of `addend` repeat for each sequence of `x`. */
  add(x: Tensor, addend: Tensor): Tensor;
  attend(queries: Tensor, keys: Tensor, values: Tensor, sequenceCount: number): Tensor;
  /** Returns `compute(x)`, which has the shape of `x`, and frees `x` and the intermediate tensors. */
  update(x: Tensor, compute: (x: Tensor) => Tensor): Tensor;
}

export interface Runtime {
  /** The most sequences in one call of `run`. */
  readonly batchSize: number;
  /** Calls `compute` at once, and returns the values of its tensors. */
  run(compute: <Tensor>(operations: Operations<Tensor>) => Tensor[]): Promise<Matrix[]>;
  dispose(): void;
}

/** x + branch. DINOv2 scales the branch first. */
function addResidual<Tensor>(operations: Operations<Tensor>, x: Tensor, branch: Tensor, scaleName: string): Tensor {
  return operations.add(x, operations.hasTensor(scaleName) ? operations.scale(branch, scaleName) : branch);
}

function addAttention<Tensor>(operations: Operations<Tensor>, x: Tensor, block: string, sequenceCount: number): Tensor {
  const normalised = operations.normalise(x, `${block}.norm1`);
  const [queries, keys, values] = ['query', 'key', 'value'].map((name) =>
    operations.linear(normalised, `${block}.${name}`),
  );
  const attended = operations.attend(queries, keys, values, sequenceCount);
  return addResidual(operations, x, operations.linear(attended, `${block}.output`), `${block}.scale1`);
}

function addPerceptron<Tensor>(operations: Operations<Tensor>, x: Tensor, block: string): Tensor {
  const hidden = operations.gelu(operations.linear(operations.normalise(x, `${block}.norm2`), `${block}.mlp.fc1`));
  return addResidual(operations, x, operations.linear(hidden, `${block}.mlp.fc2`), `${block}.scale2`);
}

/** Applies every block, and the final normalisation. */
export function encodeTokens<Tensor>(operations: Operations<Tensor>, tokens: Tensor, sequenceCount: number): Tensor {
  for (let index = 0; operations.hasTensor(`block.${index}.norm1.weight`); index++) {
    tokens = operations.update(tokens, (x) => addAttention(operations, x, `block.${index}`, sequenceCount));
    tokens = operations.update(tokens, (x) => addPerceptron(operations, x, `block.${index}`));
  }
  return operations.normalise(tokens, 'norm');
}

/**
 * SigLIP's pooling head, in which a learned probe (one row per sequence) attends to the tokens.
 * With `includePatches`, also returns the result of attending to each token alone.
 */
export function poolByAttention<Tensor>(
  operations: Operations<Tensor>,
  tokens: Tensor,
  probes: Matrix,
  includePatches: boolean,
): Tensor[] {
  const queries = operations.linear(operations.upload(probes), 'head.query');
  const values = operations.linear(tokens, 'head.value');
  const pooled = operations.attend(queries, operations.linear(tokens, 'head.key'), values, probes.rows);
  return (includePatches ? [pooled, values] : [pooled]).map((x) =>
    addPerceptron(operations, operations.linear(x, 'head.output'), 'head'),
  );
}
