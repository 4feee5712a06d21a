// Pretrained models outside a browser.
import { fetchModelFile, getHubFileUrl } from '../storage/model-download.ts';
import { createModelCache, type ModelStore } from '../storage/model-store.ts';
import type { ModelPlatform } from '../workspace/platform.ts';

/** Without `hubUrl`, nothing can be downloaded. */
export function createModelPlatform(store: ModelStore, hubUrl?: string): ModelPlatform {
  return {
    cache: createModelCache(store),
    canPrompt: false,
    findDownload(id) {
      if (!hubUrl) return Promise.reject(new Error(`${id} cannot be downloaded, because the platform has no hubUrl.`));
      return Promise.resolve({
        host: new URL(hubUrl).host,
        open: (signal) => (file) => fetchModelFile(getHubFileUrl(id, file, hubUrl), signal),
      });
    },
  };
}
