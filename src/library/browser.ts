// The library's entry point in a page. node.ts supplies the declarations of both.
import { createLibrary } from './create-library.ts';

function rejectPath(path: string): never {
  throw new TypeError(`A page cannot read the path "${path}". Pass a File, or { path, bytes }.`);
}

export const { openWorkspace, openModel, downloadPretrainedModel } = createLibrary({
  async createPlatform() {
    // It holds the workers' code, which is most of the library.
    const { createBrowserPlatform } = await import('../platform/browser/platform.ts');
    const platform = createBrowserPlatform();
    // No screen could list a saved project or ask for a missing model.
    return { ...platform, storage: undefined, models: { ...platform.models, canPrompt: false } };
  },
  openPath: rejectPath,
  listFiles: rejectPath,
});
