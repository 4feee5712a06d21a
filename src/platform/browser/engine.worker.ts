import { once } from 'es-toolkit';
import type { Pool } from '../../pipeline/context.ts';
import { ATTRIBUTES } from '../../pipeline/presets/general.ts';
import { parseRecipe } from '../../pipeline/recipe.ts';
import { createEngine, type Engine } from '../../services/engine.ts';
import { openCacheStore } from '../../storage/cache-store.ts';
import { createClient } from '../calls.ts';
import { connectEndpoint } from '../workers/bridge.ts';
import { createModelConnection } from './model-reader.ts';
import { balanceCalls } from '../workers/pool.ts';
import { startBestKernels, startTensorBackend } from './start-math.ts';
import { serveService } from './worker-scope.ts';

const METHODS_WITHOUT_TENSORS = new Set(['layOutMap', 'rankTextWords']);

const kernelsStarted = startBestKernels();
const startTensorsOnce = once(startTensorBackend);
const engine = Promise.withResolvers<Engine>();
const { readModel, connectModels } = createModelConnection();

const lifecycle = {
  connectModels,
  connectPool({ inputs: ports }: { inputs: MessagePort[] }) {
    const pool = createClient<Pool>(balanceCalls(ports.map(connectEndpoint)), { size: ports.length });
    engine.resolve(createEngine({ pool, cacheStore: openCacheStore(), readModel }));
  },
  // zod builds its parsers on first use, which can be done while the user picks a directory.
  warmUp: () => startTensorsOnce().then(() => void parseRecipe(ATTRIBUTES.recipe)),
};

serveService(async (method) => {
  if (method in lifecycle) return lifecycle;
  await Promise.all([kernelsStarted, METHODS_WITHOUT_TENSORS.has(method) || startTensorsOnce()]);
  return engine.promise;
});
