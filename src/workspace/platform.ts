// What a workspace needs from its environment: workers and a database in a browser, plain calls in Node.
import type { SampleFiles, SampleSettings } from '../sample/sample-files.ts';
import type { Engine } from '../services/engine.ts';
import type { FileService } from '../services/files.ts';
import type { TaskOptions } from '../pipeline/run.ts';
import type { PretrainedModelId } from '../pretrained/catalogue.ts';
import type { ModelSource } from '../storage/model-download.ts';
import type { ModelCache } from '../storage/model-store.ts';
import type { ProjectStorage } from '../storage/project-storage.ts';

export interface ModelDownload {
  /** The publisher's host. Absent if the files are served beside the app. */
  readonly host?: string;
  /** No request is made until a file is read. Aborting `signal` ends them all. */
  open(signal: AbortSignal): ModelSource;
}

/** The optional members are a browser's, whose tabs share the store and may crash. */
export interface ModelPlatform {
  /** The engine and the pool read from it. */
  readonly cache: ModelCache;
  /** A user can supply a missing model, so a task waits for it instead of failing. */
  readonly canPrompt: boolean;
  /** Makes no request to another origin. */
  readonly findDownload: (id: PretrainedModelId) => Promise<ModelDownload>;
  /** For all the workers together. */
  readonly estimateImagesPerSecond?: (id: PretrainedModelId) => Promise<number>;
  /** Calls `work` once no other tab is in a call for `id`. */
  readonly runExclusively?: (id: PretrainedModelId, options: TaskOptions, work: () => Promise<void>) => Promise<void>;
  /** Tells the other tabs that the store has changed. */
  readonly changes?: { publish(): void; subscribe(listener: () => void): void };
  readonly crashGuard?: {
    /** Whether a tab ended abruptly while it used the model. If so, no worker can read it. */
    hasCrashed(id: PretrainedModelId): Promise<boolean>;
    forgetCrash(id: PretrainedModelId): void;
  };
}

export interface Platform {
  readonly engine: Engine;
  /** For work that must neither wait for `engine` nor delay it. It shares the pool, and aborting it stops only itself. */
  readonly backgroundEngine: Engine;
  readonly files: FileService;
  /** Without it, projects exist in memory only. */
  readonly storage?: ProjectStorage;
  readonly models: ModelPlatform;
  /** Starts the workers, so that they are ready before the first call. */
  warmUp(): void;
  /** An upright still image that an `<img>` can show cheaply at `maxSide` pixels. Takes ownership of `bytes`. */
  createPreview(bytes: ArrayBuffer, maxSide: number): Promise<Blob>;
  generateSample(settings: SampleSettings, options?: TaskOptions): Promise<SampleFiles>;
}
