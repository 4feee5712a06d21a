// Random-weight models with the architectures and file layouts of the real ones, but two blocks of width 64.
import { createHash } from 'node:crypto';
import { range } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import {
  type ModelFile,
  PRETRAINED_MODEL_IDS,
  PRETRAINED_MODELS,
  type PretrainedModelId,
} from '../pretrained/catalogue.ts';
import { createModelReader } from './model-reader.ts';

type Shapes = Record<string, number[]>;

const WIDTH = 64;
const HIDDEN_WIDTH = 192;
const WORDS = 'a an of the this is photo image red green blue black white bag stripes blobs'.split(' ');
const VOCABULARY = [
  '<pad>',
  '</s>',
  '<unk>',
  '▁',
  ...'abcdefghijklmnopqrstuvwxyz0123456789'.split(''),
  ...WORDS.map((word) => `▁${word}`),
];
const CONSTANTS: Partial<Record<string, number>> = { logit_scale: Math.log(10), logit_bias: -1 };
const PINNED_FILES = Object.fromEntries(PRETRAINED_MODEL_IDS.map((id) => [id, PRETRAINED_MODELS[id].files]));

const describeLayer = (name: string, ...shape: number[]): Shapes => ({
  [`${name}.weight`]: shape,
  [`${name}.bias`]: [shape[0]],
});

const describePerceptron = (prefix: string): Shapes => ({
  ...describeLayer(`${prefix}.mlp.fc1`, HIDDEN_WIDTH, WIDTH),
  ...describeLayer(`${prefix}.mlp.fc2`, WIDTH, HIDDEN_WIDTH),
});

function describeBlocks(prefix: string, projections: string[], norms: string[], scales: string[] = []): Shapes[] {
  return range(2).flatMap((index) => [
    ...projections.map((name) => describeLayer(`${prefix}.${index}.${name}`, WIDTH, WIDTH)),
    ...norms.map((name) => describeLayer(`${prefix}.${index}.${name}`, WIDTH)),
    ...scales.map((name) => ({ [`${prefix}.${index}.${name}.lambda1`]: [WIDTH] })),
    describePerceptron(`${prefix}.${index}`),
  ]);
}

const describeSiglipBlocks = (tower: string) =>
  describeBlocks(
    `${tower}.encoder.layers`,
    ['q', 'k', 'v', 'out'].map((name) => `self_attn.${name}_proj`),
    ['layer_norm1', 'layer_norm2'],
  );

const SHAPES: Record<PretrainedModelId, Shapes[]> = {
  'dinov2-small': [
    { 'embeddings.cls_token': [1, 1, WIDTH], 'embeddings.position_embeddings': [1, 1 + 5 ** 2, WIDTH] },
    describeLayer('embeddings.patch_embeddings.projection', WIDTH, 3, 14, 14),
    ...describeBlocks(
      'encoder.layer',
      ['attention.query', 'attention.key', 'attention.value', 'output.dense'].map((name) => `attention.${name}`),
      ['norm1', 'norm2'],
      ['layer_scale1', 'layer_scale2'],
    ),
    describeLayer('layernorm', WIDTH),
  ],
  'siglip-base': [
    {
      logit_scale: [1],
      logit_bias: [1],
      'text_model.embeddings.position_embedding.weight': [64, WIDTH],
      'text_model.embeddings.token_embedding.weight': [VOCABULARY.length, WIDTH],
      'vision_model.embeddings.position_embedding.weight': [14 ** 2, WIDTH],
      'vision_model.head.probe': [1, 1, WIDTH],
      'vision_model.head.attention.in_proj_weight': [3 * WIDTH, WIDTH],
      'vision_model.head.attention.in_proj_bias': [3 * WIDTH],
    },
    ...describeSiglipBlocks('text_model'),
    describeLayer('text_model.final_layer_norm', WIDTH),
    describeLayer('text_model.head', WIDTH, WIDTH),
    describeLayer('vision_model.embeddings.patch_embedding', WIDTH, 3, 16, 16),
    ...describeSiglipBlocks('vision_model'),
    describeLayer('vision_model.post_layernorm', WIDTH),
    describeLayer('vision_model.head.attention.out_proj', WIDTH, WIDTH),
    describeLayer('vision_model.head.layernorm', WIDTH),
    describePerceptron('vision_model.head'),
  ],
};

/** Gains are near 1, and linear layers preserve the variance, so that an embedding depends on its input. */
function createValues(name: string, shape: number[], stream: number): Float32Array {
  const random = createRandom(1, stream);
  const length = shape.reduce((product, size) => product * size);
  const isGain = shape.length === 1 && /(weight|lambda1)$/.test(name);
  const isLinear = shape.length > 1 && name.endsWith('weight') && !/(position|token)_embedding/.test(name);
  const amplitude = isLinear ? Math.sqrt((3 * shape[0]) / length) : name.includes('token_embedding') ? 1 : 0.1;
  return Float32Array.from({ length }, () => CONSTANTS[name] ?? Number(isGain) + amplitude * (2 * random.float() - 1));
}

function createSafetensors(id: PretrainedModelId): Uint8Array<ArrayBuffer> {
  const header: Record<string, object> = { __metadata__: { format: 'pt' } };
  let offset = 0;
  const tensors = SHAPES[id]
    .flatMap((shapes) => Object.entries(shapes))
    .map(([name, shape], index) => {
      const values = createValues(name, shape, index);
      header[name] = { dtype: 'F32', shape, data_offsets: [offset, (offset += values.byteLength)] };
      return new Uint8Array(values.buffer);
    });
  const headerBytes = Buffer.from(JSON.stringify(header));
  return new Uint8Array(
    Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(headerBytes.length)).buffer), headerBytes, ...tensors]),
  );
}

function createTokenizer(): Uint8Array<ArrayBuffer> {
  const metaspace = { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always', split: true };
  const template = [{ Sequence: { id: 'A', type_id: 0 } }, { SpecialToken: { id: '</s>', type_id: 0 } }];
  const tokenizer = {
    added_tokens: range(3).map((id) => ({
      id,
      content: VOCABULARY[id],
      special: true,
      normalized: false,
      single_word: false,
      lstrip: false,
      rstrip: false,
    })),
    normalizer: { type: 'Lowercase' },
    pre_tokenizer: metaspace,
    decoder: metaspace,
    post_processor: {
      type: 'TemplateProcessing',
      single: template,
      pair: template,
      special_tokens: { '</s>': { id: '</s>', ids: [1], tokens: ['</s>'] } },
    },
    model: { type: 'Unigram', unk_id: 2, vocab: VOCABULARY.map((piece) => [piece, -1]) },
  };
  return new TextEncoder().encode(JSON.stringify(tokenizer));
}

const filesById: Partial<Record<PretrainedModelId, Record<string, Uint8Array<ArrayBuffer>>>> = {};

/** The files as a publisher serves them, by name. */
export function getTinyModelFiles(id: PretrainedModelId): Record<string, Uint8Array<ArrayBuffer>> {
  return (filesById[id] ??= Object.fromEntries(
    PINNED_FILES[id].map(({ name }) => [name, name === 'tokenizer.json' ? createTokenizer() : createSafetensors(id)]),
  ));
}

function describeTinyFile(id: PretrainedModelId, name: string): ModelFile {
  const bytes = getTinyModelFiles(id)[name];
  return { name, bytes: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') };
}

/** Pins the catalogue to the tiny models' files. Returns a function that restores it. */
export function useTinyModels(): () => void {
  for (const id of PRETRAINED_MODEL_IDS) {
    Object.assign(PRETRAINED_MODELS[id], { files: PINNED_FILES[id].map(({ name }) => describeTinyFile(id, name)) });
  }
  return () => PRETRAINED_MODEL_IDS.forEach((id) => Object.assign(PRETRAINED_MODELS[id], { files: PINNED_FILES[id] }));
}

/** The same for a script of the built app, in which it replaces the pinned sizes and hashes. */
export function substituteTinyModels(script: string): string {
  for (const id of PRETRAINED_MODEL_IDS) {
    for (const { name, bytes, sha256 } of PINNED_FILES[id].filter((file) => script.includes(file.sha256))) {
      const tinyFile = describeTinyFile(id, name);
      script = script
        .replaceAll(sha256, tinyFile.sha256)
        .replaceAll(new RegExp(`\\b${bytes}\\b`, 'g'), String(tinyFile.bytes));
    }
  }
  return script;
}

/** Reads the prepared tiny models, with their floats. */
export const readTinyModel = createModelReader((id, name) => new Blob([getTinyModelFiles(id)[name]]).stream(), {
  includeFloats: true,
  includeTextFloats: true,
});
