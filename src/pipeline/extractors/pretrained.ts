// Extractors that embed the whole image with a pretrained model.
import type { z } from 'zod';
import { normaliseVector } from '../../math/arrays.ts';
import type { Backend } from '../../pretrained/encoder.ts';
import type { RgbaImage } from '../../vision/image.ts';
import { CPU_BACKEND, loadEncoder } from '../encoders.ts';
import type { PretrainedSettings } from '../presets/pretrained.ts';
import { type Extractor, sumRows } from './extractor.ts';

/** Nothing is fitted. In place of a state, `embedImages` passes the backend to the pool. */
export function createPretrainedExtractor<Schema extends z.ZodObject>(
  settings: Schema,
): Extractor<Schema, Backend | undefined> {
  return {
    settings,
    input: 'image',
    async load(featureSettings, backend, _signal, { readModel }) {
      const encoder = await loadEncoder(readModel, featureSettings as PretrainedSettings, backend ?? CPU_BACKEND);
      return {
        batchSize: encoder.batchSize,
        async transform(inputs) {
          const outputs = await encoder.embed(inputs.map(({ image }) => image as RgbaImage));
          return outputs.map(({ embedding }) => embedding);
        },
        dispose: () => Promise.resolve(encoder.dispose()),
      };
    },
    assemble(rowsByRecord) {
      const rows = (rowsByRecord as Float32Array[][]).map((imageRows) =>
        imageRows.length === 1 ? imageRows[0] : normaliseVector(sumRows(imageRows)),
      );
      return { kind: 'dense', width: rows.at(0)?.length ?? 0, rows, isPretrained: true };
    },
  };
}
