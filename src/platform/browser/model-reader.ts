// How a worker reads a pretrained model: it asks the page, which alone knows what is stored, in memory or suspended.
import { expose, wrap } from 'comlink';
import { createModelReader, type ModelCache } from '../../storage/model-store.ts';
import type { StartWorker } from '../workers/supervisor.ts';

type GetPart = ModelCache['getPart'];

/** The page's side. Each pool worker and engine of the returned `StartWorker` gets a port to `getPart`. */
export function withModelAccess(startWorker: StartWorker, getPart: GetPart): StartWorker {
  return (kind, lifetime) => {
    const call = startWorker(kind, lifetime);
    if (kind === 'files') return call;
    const { port1, port2 } = new MessageChannel();
    expose(getPart, port1);
    lifetime.signal.addEventListener('abort', () => port1.close());
    // If it fails, so does the worker.
    call('connectModels', { inputs: { port: port2 } }).catch(() => undefined);
    return call;
  };
}

/** A worker's side. It must serve `connectModels`. */
export function createModelConnection() {
  const connection = Promise.withResolvers<{ getPart: GetPart }>();
  return {
    readModel: createModelReader(async (id, partName) => (await connection.promise).getPart(id, partName)),
    connectModels: ({ inputs: { port } }: { inputs: { port: MessagePort } }) =>
      connection.resolve({ getPart: wrap<GetPart>(port) }),
  };
}
