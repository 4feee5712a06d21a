import { createFileService, type FileService } from '../../services/files.ts';
import { IMPORT_ERROR, serveService } from './worker-scope.ts';

const service = createFileService();

/** An import skips any table that it cannot parse. If the parser did not load, it must fail instead. */
const importFiles: FileService['importFiles'] = async (request, options) => {
  const result = await service.importFiles(request, options);
  const unparsed = result.skipped.find(({ reason }) => IMPORT_ERROR.test(reason));
  if (unparsed) throw new Error(unparsed.reason);
  return result;
};

serveService(() => ({ ...service, importFiles }));
