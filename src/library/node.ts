// The library's entry point in Node.
import { listDiskFiles, NodeFile } from '../platform/node/disk-files.ts';
import { createNodePlatform } from '../platform/node/platform.ts';
import { createLibrary } from './create-library.ts';
import type { DownloadPretrainedModel, OpenModel, OpenWorkspace } from './types.ts';

export type * from './types.ts';

const library = createLibrary({
  createPlatform: createNodePlatform,
  openPath: (path) => new NodeFile(path),
  listFiles: (path) => listDiskFiles([path]),
});

export const openWorkspace: OpenWorkspace = library.openWorkspace;
export const openModel: OpenModel = library.openModel;
export const downloadPretrainedModel: DownloadPretrainedModel = library.downloadPretrainedModel;
