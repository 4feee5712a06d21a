// The script of every worker thread: a pool worker or an engine. start-worker.ts is the other side.
import { readFileSync } from 'node:fs';
import { enableCompileCache, flushCompileCache } from 'node:module';
import { fileURLToPath } from 'node:url';
import { type MessagePort, workerData } from 'node:worker_threads';
import { startKernels } from '../../math/simd.ts';
import type { Pool } from '../../pipeline/context.ts';
import type { Engine } from '../../services/engine.ts';
import { createModelCache, createModelReader } from '../../storage/model-store.ts';
import { connectEndpoint, serveCalls } from '../workers/bridge.ts';
import { balanceCalls } from '../workers/pool.ts';
import { createClient, invokeMethod } from '../calls.ts';
import { toEndpoint } from './endpoint.ts';
import { diskModelStore } from './model-directory.ts';
import type { WorkerData } from './start-worker.ts';

const { kind, port, compileCacheDirectory } = workerData as WorkerData;
const readModel = createModelReader(createModelCache(diskModelStore).getPart);

async function servePool(): Promise<void> {
  const [{ createPoolService }, { decodeImage }] = await Promise.all([
    import('../../services/pool.ts'),
    import('./decode-image.ts'),
  ]);
  const service = {
    ...createPoolService(decodeImage, undefined, readModel),
    connectEngine: ({ inputs }: { inputs: { port: MessagePort } }) => serveOn(inputs.port),
  };
  function serveOn(endpoint: MessagePort): void {
    serveCalls(toEndpoint(endpoint), async (method, ...values) => await invokeMethod(service, method, ...values), {
      transfersResults: true,
    });
  }
  serveOn(port);
}

async function serveEngine(): Promise<void> {
  const [{ createEngine }, { startTensors }] = await Promise.all([
    import('../../services/engine.ts'),
    import('../../math/tensors.ts'),
  ]);
  const binaryUrl = import.meta.resolve('@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm');
  await startTensors(fileURLToPath(binaryUrl));
  const engine = Promise.withResolvers<Engine>();
  const lifecycle = {
    connectPool({ inputs: ports }: { inputs: MessagePort[] }) {
      const pool = createClient<Pool>(balanceCalls(ports.map(toEndpoint).map(connectEndpoint)), { size: ports.length });
      engine.resolve(createEngine({ pool, readModel }));
    },
    warmUp: () => undefined,
  };
  serveCalls(toEndpoint(port), async (method, ...values) =>
    invokeMethod(method in lifecycle ? lifecycle : await engine.promise, method, ...values),
  );
}

if (compileCacheDirectory) enableCompileCache(compileCacheDirectory);
await startKernels(readFileSync(new URL('../../math/kernels/build/relaxed.wasm', import.meta.url)));
await (kind === 'engine' ? serveEngine() : servePool());
// A terminated thread would not write it.
flushCompileCache();
