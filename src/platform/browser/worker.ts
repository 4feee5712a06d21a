// The script of every worker. Vite bundles each worker script apart, so with one script the kinds share their chunks.
import type { StartWorker } from '../workers/supervisor.ts';
import { reportStartError } from './worker-scope.ts';

const ENTRY_POINTS: Record<Parameters<StartWorker>[0], () => Promise<unknown>> = {
  pool: () => import('./pool.worker.ts'),
  engine: () => import('./engine.worker.ts'),
  files: () => import('./files.worker.ts'),
};

ENTRY_POINTS[self.name as keyof typeof ENTRY_POINTS]().catch(reportStartError);
