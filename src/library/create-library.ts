// The library's functions, for any platform.
import { once } from 'es-toolkit';
import { getInputPath, getStoredFile, type InputFile } from '../dataset/import-dataset.ts';
import type { ExportedFile } from '../workspace/exports.ts';
import { getSelectedRuns } from '../workspace/history.ts';
import type { Platform } from '../workspace/platform.ts';
import { type ImageInput, predictImages, validatePredictionModels } from '../workspace/predictions.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { createRecipeRequest, requireModelId } from './recipe-request.ts';
import { downloadModel, openInput, readModels, requireFillRun, selectSheetPath, trackTask } from './session.ts';
import type {
  DownloadPretrainedModel,
  ImageRecord,
  OpenModel,
  OpenWorkspace,
  Results,
  Source,
  TaskOptions,
} from './types.ts';

interface Environment {
  readonly createPlatform: () => Platform | Promise<Platform>;
  readonly openPath: (path: string) => InputFile;
  /** The file at `path`, or all files under it. */
  readonly listFiles: (path: string) => InputFile[];
}

const toFile = ({ name, blob }: ExportedFile) => new File([blob], name, { type: blob.type });

async function computeResults(workspace: Workspace, options: TaskOptions, start: () => Promise<unknown>) {
  await trackTask(workspace, options, start);
  const { blob } = await workspace.exportResults();
  return JSON.parse(await blob.text()) as Results;
}

export function createLibrary({ createPlatform, openPath, listFiles }: Environment) {
  // All workspaces and models share one set of workers, which starts on first use.
  const getPlatform = once(async () => await createPlatform());
  const openSource = (source: Source) => (typeof source === 'string' ? openPath(source) : source);

  function toImageInput(input: Source | ImageRecord): ImageInput {
    const { image, text, cells }: ImageRecord =
      typeof input === 'object' && 'image' in input ? input : { image: input };
    const file = openSource(image);
    return { path: getInputPath(file), file: getStoredFile(file), text, cells };
  }

  const openWorkspace: OpenWorkspace = async (input, openOptions = {}) => {
    const sources = typeof input === 'object' && Symbol.iterator in input ? [...input] : [input];
    const request = await createRecipeRequest(openOptions);
    const files = sources.flatMap((source) => (typeof source === 'string' ? listFiles(source) : source));
    const platform = await getPlatform();
    const workspace = await openInput(platform, files, request, openOptions);
    const getRuns = () => getSelectedRuns(workspace.getProject());
    return {
      run: (options = {}) => computeResults(workspace, options, () => workspace.run()),
      async apply(model, options = {}) {
        const models = await readModels(platform, openSource(model));
        return computeResults(workspace, options, () => workspace.applyModels(models));
      },
      async exportSheet({ table, addsSourceColumns } = {}) {
        const run = requireFillRun(getRuns());
        const path = selectSheetPath(run.dataset, table);
        return toFile(await workspace.exportSheet(run, { path, addsSourceColumns }));
      },
      async exportModel() {
        if (getRuns().length === 0) throw new Error('There is no model to export: call run() first.');
        return toFile(await workspace.persistence.exportModels(getRuns()));
      },
      exportProject: async (options) =>
        toFile(await workspace.persistence.exportProject(workspace.getProject().id, options)),
      close: () => workspace.closeProject(),
    };
  };

  const openModel: OpenModel = async (source) => {
    const platform = await getPlatform();
    const models = await readModels(platform, openSource(source));
    validatePredictionModels(models);
    return { predict: async (inputs, options) => predictImages(platform, models, inputs.map(toImageInput), options) };
  };

  const downloadPretrainedModel: DownloadPretrainedModel = async (id, options = {}) =>
    downloadModel(await getPlatform(), requireModelId(id), options);

  return { openWorkspace, openModel, downloadPretrainedModel };
}
