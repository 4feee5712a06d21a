// Saves one project as it changes. A failed write loses nothing: the project stays in memory and can go to a file.
import { sumBy } from 'es-toolkit';
import type { Dataset } from '../../dataset/dataset.ts';
import type { ImageSource } from '../../dataset/record.ts';
import { splitIntoChunks } from '../../math/arrays.ts';
import { getErrorCause } from '../../storage/database.ts';
import {
  type Documents,
  getDatasets,
  isSameDocument,
  STATE_KEYS,
  toDocuments,
  toStateDocuments,
} from '../../storage/documents.ts';
import { ImageCopies } from '../../storage/image-copies.ts';
import { type Pack, READ_BATCH_SIZE } from '../../storage/pack.ts';
import type { ProjectStorage, SaveFailure, StoredProject } from '../../storage/project-storage.ts';
import { FORMAT_VERSION, type Project } from '../../storage/project.ts';
import { findSaveFailure } from './save-failure.ts';

interface AutosaverOptions {
  /** Without it, nothing is written or copied. */
  readonly storage?: ProjectStorage;
  /** What the database already holds of the project. */
  readonly stored?: StoredProject;
  /** Resolves when copying images would slow nothing down. */
  readonly waitUntilIdle: () => Promise<void>;
  readonly onChange: () => void;
}

export class ProjectAutosaver {
  readonly id: string;
  readonly #options: AutosaverOptions;
  readonly #copies = new Map<string, ImageCopies>();
  readonly #wrappedSources = new WeakSet<ImageSource>();
  readonly #isPending = { state: false, data: false, images: false };
  readonly #errors: { state?: unknown; data?: unknown; images?: unknown } = {};
  #storedDocuments: Documents;
  /** The database holds an older format, so the next write of data replaces every document. */
  #needsRewrite: boolean;
  #project?: Project;
  #writing?: Promise<void>;
  #copying?: Promise<void>;
  #isStopped = false;
  /** The progress of the dataset whose images are being copied. */
  copiedFraction?: number;
  failure?: SaveFailure;
  /** The state that was last written to a project file. */
  exportedProject?: Project;

  constructor(id: string, options: AutosaverOptions) {
    this.id = id;
    this.#options = options;
    this.#storedDocuments = options.stored?.documents ?? new Map();
    this.#needsRewrite = options.stored?.version !== FORMAT_VERSION;
  }

  /** The argument of the last call to `save`. */
  get project(): Project {
    if (!this.#project) throw new Error(`Project ${this.id} has not been passed to save().`);
    return this.#project;
  }

  get storedHandles(): StoredProject['handles'] | undefined {
    return this.#options.stored?.handles;
  }

  get isSaving(): boolean {
    return Boolean(this.#writing ?? this.#copying);
  }

  /** Whether it has annotations or runs, and exists in full only in memory. */
  get hasUnsavedWork(): boolean {
    if (!this.failure) return false;
    const { runs, annotations } = this.project;
    const isExported = this.exportedProject?.runs === runs && this.exportedProject.annotations === annotations;
    return (runs.length > 0 || annotations.size > 0) && !isExported;
  }

  getCopies(datasetId: string): ImageCopies {
    const { stored, storage, waitUntilIdle } = this.#options;
    let copies = this.#copies.get(datasetId);
    if (!copies) {
      const writePack = (pack: Pack) => this.#writePack(datasetId, pack);
      copies = new ImageCopies({ storedPacks: stored?.packs.get(datasetId), writePack, waitUntilIdle });
      copies.isCopying = storage !== undefined;
      this.#copies.set(datasetId, copies);
    }
    return copies;
  }

  /** Returns a new object with the same files as `source`, which copies them as they are read. */
  wrapSource(datasetId: string, source: ImageSource): ImageSource {
    const files = this.#wrappedSources.has(source) ? { ...source } : this.getCopies(datasetId).wrapSource(source);
    this.#wrappedSources.add(files);
    return files;
  }

  isWrapped(source: ImageSource): boolean {
    return this.#wrappedSources.has(source);
  }

  save(project: Project): void {
    const previous = this.#project;
    this.#project = project;
    const hasNewData = project.dataset !== previous?.dataset || project.runs !== previous.runs;
    if (hasNewData || STATE_KEYS.some((key) => project[key] !== previous[key])) this.#scheduleWrite(hasNewData);
  }

  retry(): void {
    if (!this.#project) return;
    this.#errors.images = undefined;
    for (const copies of this.#copies.values()) copies.isCopying = true;
    this.#scheduleWrite(true);
  }

  /** Writes the images that are buffered until a run ends. */
  async flushImages(): Promise<void> {
    await Promise.all([...this.#copies.values()].map((copies) => copies.flush()));
  }

  /** Resolves when everything that can be saved has been. */
  async waitUntilSaved(): Promise<void> {
    while (this.isSaving) await (this.#writing ?? this.#copying);
  }

  /** Resolves when nothing more will be written. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([this.flushImages(), this.#writing]);
  }

  #scheduleWrite(includesData: boolean): void {
    const { storage, onChange } = this.#options;
    if (storage) {
      this.#isPending.state = true;
      this.#isPending.data ||= includesData;
      this.#isPending.images ||= includesData;
      this.#writing ??= this.#writeDocuments(storage);
      if (includesData) this.#copying ??= this.#copyImages();
    }
    onChange();
  }

  /**
   * New data is written in one transaction with the state that refers to it. If that fails, the state is written
   * alone, so that a run too large for the disk does not cost the annotations.
   */
  async #writeDocuments(storage: ProjectStorage): Promise<void> {
    const getError = (writing: Promise<void>) => writing.catch((error: unknown) => error);
    while (this.#isPending.state) {
      const { project } = this;
      const includesData = this.#isPending.data;
      this.#isPending.state = this.#isPending.data = false;
      if (includesData) this.#errors.data = await getError(this.#writeProject(storage, toDocuments(project)));
      this.#errors.state = await getError(this.#writeState(storage, toStateDocuments(project)));
    }
    this.#writing = undefined;
    this.#updateFailure();
  }

  async #writeProject(storage: ProjectStorage, documents: Documents): Promise<void> {
    const stored = this.#storedDocuments;
    const changedNames = [...new Set([...documents.keys(), ...stored.keys()])].filter(
      (name) => !isSameDocument(documents.get(name), stored.get(name)),
    );
    if (changedNames.length === 0 && !this.#needsRewrite) return;
    await storage.writeProject(this.id, { documents, packs: new Map() }, this.#needsRewrite ? undefined : changedNames);
    this.#storedDocuments = documents;
    this.#needsRewrite = false;
  }

  async #writeState(storage: ProjectStorage, documents: Documents): Promise<void> {
    const stored = this.#storedDocuments;
    const changed = [...documents].filter(([name, document]) => !isSameDocument(document, stored.get(name)));
    if (changed.length === 0 || stored.size === 0) return;
    await storage.writeState(this.id, new Map(changed));
    this.#storedDocuments = new Map([...stored, ...changed]);
  }

  async #writePack(datasetId: string, pack: Pack): Promise<Pack | undefined> {
    // The packs of a project that is not listed could never be deleted.
    if (this.#storedDocuments.size === 0) await this.#writing;
    if (this.#storedDocuments.size === 0 || this.#isStopped) return undefined;
    try {
      return await this.#options.storage?.writePack(this.id, datasetId, pack);
    } catch (error) {
      this.#errors.images = error;
      this.#updateFailure();
      return undefined;
    }
  }

  /** Copies the images that have no copy yet, while the workspace is idle. */
  async #copyImages(): Promise<void> {
    while (this.#isPending.images) {
      this.#isPending.images = false;
      for (const dataset of getDatasets(this.project)) await this.#copyDataset(dataset);
      await this.flushImages();
    }
    this.#copying = this.copiedFraction = undefined;
    if (!this.#writing) this.#updateFailure();
  }

  async #copyDataset({ id, images, files }: Dataset): Promise<void> {
    const copies = this.getCopies(id);
    const needsCopy = (path: string) => !copies.has(path) && !copies.missingPaths.has(path);
    const batches = splitIntoChunks(images.filter(needsCopy), READ_BATCH_SIZE);
    for (const [index, batch] of batches.entries()) {
      if (this.#isStopped || !copies.isCopying) return;
      this.copiedFraction = index / batches.length;
      this.#options.onChange();
      await this.#options.waitUntilIdle();
      await copies.copy(this.wrapSource(id, files), batch.filter(needsCopy));
    }
  }

  /** The failure is recorded outside the database, so that it can be reported after a reload. */
  #updateFailure(): void {
    const previous = this.failure;
    const error = this.#errors.state ?? this.#errors.data ?? this.#errors.images;
    const countUnstored = ({ id, images }: Dataset) =>
      images.filter((path) => !this.getCopies(id).stored.has(path)).length;
    this.failure = error
      ? findSaveFailure(
          this.project,
          this.#storedDocuments,
          sumBy(getDatasets(this.project), countUnstored),
          getErrorCause(error),
        )
      : undefined;
    if ((this.failure ?? previous) && !this.#isStopped) this.#options.storage?.writeSaveFailure(this.id, this.failure);
    this.#options.onChange();
  }
}
