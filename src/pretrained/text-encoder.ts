// SigLIP's text encoder. It was trained on padded sequences with no mask, and its embedding is the last token's.
import { Tokenizer } from '@huggingface/tokenizers';
import { normaliseVector } from '../math/arrays.ts';
import { getRow, stackRows } from '../math/matrix.ts';
import type { PretrainedModelId } from './catalogue.ts';
import type { Backend, ModelReader, TextEncoder } from './encoder.ts';
import { loadRuntime } from './load-runtime.ts';
import { encodeTokens } from './transformer.ts';
import { openWeights, readJsonPart, toFloats, TOKENIZER_PART, type Weights } from './weights.ts';

/** `</s>`, which also pads. */
const END_TOKEN = 1;
/** Bounds the tokenizer's time. It is many times what the context holds. */
const MAX_TEXT_LENGTH = 10_000;

/** Returns a function from a token to its row of the embedding table. */
async function loadTokenTable(
  weights: Weights,
  backend: Backend,
  width: number,
): Promise<(token: number) => Float32Array> {
  if (backend !== 'wasm-int8') {
    const table = await weights.readFloats('tokens');
    return (token) => getRow(table, token);
  }
  const bytes = await weights.readQuantised('tokens');
  const scales = toFloats(bytes.subarray(0, (4 * bytes.length) / (4 + width)));
  const rows = new Int8Array(bytes.buffer, bytes.byteOffset + scales.byteLength, scales.length * width);
  return (token) =>
    Float32Array.from(rows.subarray(token * width, (token + 1) * width), (value) => value * scales[token]);
}

export async function loadTextEncoder(
  readModel: ModelReader,
  id: PretrainedModelId,
  { backend = 'wasm-int8' }: { readonly backend?: Backend } = {},
): Promise<TextEncoder> {
  const weights = await openWeights(readModel, id, 'text');
  const tokenizer = new Tokenizer(await readJsonPart<object>(readModel, id, TOKENIZER_PART), {});
  const [positions, logScale, bias] = await Promise.all(
    ['positions', 'logit_scale', 'logit_bias'].map((name) => weights.readFloats(name)),
  );
  const getTokenRow = await loadTokenTable(weights, backend, positions.cols);
  const runtime = await loadRuntime(weights, backend, 'tanh');
  const contextLength = positions.rows;

  function tokenize(text: string): number[] {
    const { ids } = tokenizer.encode(text.slice(0, MAX_TEXT_LENGTH), { truncation: true, max_length: contextLength });
    return Array.from({ length: contextLength }, (_, index) => ids.at(index) ?? END_TOKEN);
  }

  async function embedText(text: string): Promise<Float32Array> {
    const rows = stackRows(tokenize(text).map(getTokenRow));
    const [tokens] = await runtime.run((operations) => [
      encodeTokens(operations, operations.add(operations.upload(rows), operations.upload(positions)), 1),
    ]);
    const lastToken = stackRows([getRow(tokens, contextLength - 1)]);
    const [output] = await runtime.run((operations) => [operations.linear(operations.upload(lastToken), 'head')]);
    return normaliseVector(output.data);
  }

  return {
    backend,
    logitScale: Math.exp(logScale.data[0]),
    logitBias: bias.data[0],
    tokenize,
    async embed(texts) {
      const embeddings: Float32Array[] = [];
      for (const text of texts) embeddings.push(await embedText(text));
      return embeddings;
    },
    dispose: () => runtime.dispose(),
  };
}
