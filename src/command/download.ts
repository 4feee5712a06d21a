// `download`: the only subcommand that uses the network.
import { existsSync } from 'node:fs';
import { setGlobalProxyFromEnv } from 'node:http';
import { join } from 'node:path';
import { downloadModel } from '../library/session.ts';
import type { Progress } from '../pipeline/run.ts';
import { getModelDirectory } from '../platform/node/model-directory.ts';
import { createNodePlatform } from '../platform/node/platform.ts';
import { PRETRAINED_MODELS, type PretrainedModelId } from '../pretrained/catalogue.ts';
import { printResult, showProgress } from './terminal.ts';

const toMegabytes = (byteCount: number) => Math.round(byteCount / 1e6);

export async function executeDownload(id: PretrainedModelId): Promise<void> {
  setGlobalProxyFromEnv();
  const platform = createNodePlatform();
  const directory = getModelDirectory(id);
  // The served page needs the publisher's files, which a stored model would keep from being fetched again.
  if (!PRETRAINED_MODELS[id].files.every(({ name }) => existsSync(join(directory, name))))
    await platform.models.cache.remove(id);
  const onProgress = ({ stage, done, total }: Progress) =>
    showProgress({ stage: total > 0 ? `${stage}, in MB` : stage, done: toMegabytes(done), total: toMegabytes(total) });
  await downloadModel(platform, id, { onProgress });
  printResult(directory);
}
