// The only code that may reach another origin. It is started from a URL, so the page's security policy does not bind
// it. Its only input is its name, a model id, and it has no access to the user's data.
import { expose, transfer } from 'comlink';
import { PRETRAINED_MODELS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import { fetchModelFile, getHubFileUrl } from '../../storage/model-download.ts';

/** Through these, a worker could reach the app's storage, its tabs, or another worker that has them. */
const REMOVED_GLOBALS = ['indexedDB', 'caches', 'navigator', 'BroadcastChannel', 'Worker'];

for (let scope: object | null = self; scope; scope = Reflect.getPrototypeOf(scope))
  for (const name of REMOVED_GLOBALS) Reflect.deleteProperty(scope, name);

/** The chunks of each file in the catalogue's order, with `undefined` after each file. */
async function* downloadFiles(id: PretrainedModelId): AsyncGenerator<Uint8Array | undefined, undefined> {
  for (const file of PRETRAINED_MODELS[id].files) {
    yield* fetchModelFile(getHubFileUrl(id, file));
    yield undefined;
  }
}

const chunks = downloadFiles(self.name as PretrainedModelId);

async function readNextChunk(): Promise<Uint8Array | undefined> {
  const { value: chunk } = await chunks.next();
  return chunk && transfer(chunk, [chunk.buffer]);
}

expose(readNextChunk);
