// Downloads and verifies the pretrained models that the tests and benchmarks use, unless they are there already.
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { PRETRAINED_MODEL_IDS, PRETRAINED_MODELS } from '../src/pretrained/catalogue.ts';
import { fetchModelFile, getHubFileUrl } from '../src/storage/model-download.ts';
import { verifyModelFile } from '../src/storage/model-verification.ts';
import { MODELS_DIRECTORY } from '../src/testing/model-reader.ts';

for (const id of PRETRAINED_MODEL_IDS) {
  for (const file of PRETRAINED_MODELS[id].files) {
    const path = join(MODELS_DIRECTORY, id, file.name);
    if (!existsSync(path)) {
      const partialPath = `${path}.partial`;
      await mkdir(dirname(path), { recursive: true });
      try {
        await pipeline(
          verifyModelFile(file, fetchModelFile(getHubFileUrl(id, file, process.env.HF_ENDPOINT))),
          createWriteStream(partialPath),
        );
        await rename(partialPath, path);
      } finally {
        await rm(partialPath, { force: true });
      }
    }
    console.log(path);
  }
}
