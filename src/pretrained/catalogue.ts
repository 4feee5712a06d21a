// The pretrained models, pinned to their publishers' files. The page imports this module, so it imports nothing.
export const PRETRAINED_MODEL_IDS = ['dinov2-small', 'siglip-base'] as const;
export type PretrainedModelId = (typeof PRETRAINED_MODEL_IDS)[number];

/** The version of the parts that `prepareModel` emits. Parts of another version must be prepared again. */
export const PREPARED_FORMAT_VERSION = 1;

export interface ModelFile {
  readonly name: string;
  readonly bytes: number;
  readonly sha256: string;
}

export interface PretrainedModel {
  readonly id: PretrainedModelId;
  readonly title: string;
  readonly repository: string;
  readonly revision: string;
  readonly licence: string;
  readonly files: readonly ModelFile[];
  /** The default side of the square to which images are resized, in pixels. */
  readonly inputSize: number;
  readonly patchSize: number;
  /** The memory of one loaded image encoder on the CPU. */
  readonly imageEncoderBytes: number;
  /** The memory of one loaded text encoder, if the model has one. */
  readonly textEncoderBytes?: number;
}

export const PRETRAINED_MODELS: Readonly<Record<PretrainedModelId, PretrainedModel>> = {
  'dinov2-small': {
    id: 'dinov2-small',
    title: 'DINOv2 small',
    repository: 'facebook/dinov2-small',
    revision: 'ed25f3a31f01632728cabb09d1542f84ab7b0056',
    licence: 'Apache 2.0',
    files: [
      {
        name: 'model.safetensors',
        bytes: 88_249_960,
        sha256: 'ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1',
      },
    ],
    inputSize: 224,
    patchSize: 14,
    imageEncoderBytes: 50e6,
  },
  'siglip-base': {
    id: 'siglip-base',
    title: 'SigLIP base',
    repository: 'google/siglip-base-patch16-224',
    revision: '7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed',
    licence: 'Apache 2.0',
    files: [
      {
        name: 'tokenizer.json',
        bytes: 2_399_357,
        sha256: 'c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920',
      },
      {
        name: 'model.safetensors',
        bytes: 812_672_320,
        sha256: '2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8',
      },
    ],
    inputSize: 224,
    patchSize: 16,
    imageEncoderBytes: 150e6,
    textEncoderBytes: 200e6,
  },
};

export function getDownloadBytes(id: PretrainedModelId): number {
  return PRETRAINED_MODELS[id].files.reduce((total, { bytes }) => total + bytes, 0);
}
