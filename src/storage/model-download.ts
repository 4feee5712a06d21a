// Fetches the publishers' files. The download worker imports this module, so it imports no storage.
import { type ModelFile, PRETRAINED_MODELS, type PretrainedModelId } from '../pretrained/catalogue.ts';

export const HUB_URL = 'https://huggingface.co';
export const STALL_TIMEOUT_MS = 60_000;

/** Opens one of a model's files, unverified. The consumer owns each chunk's buffer. */
export type ModelSource = (file: ModelFile) => AsyncIterable<Uint8Array>;

export function getHubFileUrl(id: PretrainedModelId, { name }: ModelFile, hubUrl = HUB_URL): string {
  const { repository, revision } = PRETRAINED_MODELS[id];
  return `${hubUrl.replace(/\/+$/, '')}/${repository}/resolve/${revision}/${name}`;
}

/** Where a host may serve `file`, relative to index.html. */
export function getHostedFilePath(id: PretrainedModelId, { name }: ModelFile): string {
  return `models/${id}/${name}`;
}

/** One streamed GET of the whole file, with no cookie and no referrer. Each error names the host and the cause. */
export async function* fetchModelFile(url: string, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  const { host, pathname } = new URL(url);
  const name = pathname.split('/').at(-1);
  const connection = new AbortController();

  async function awaitNetwork<Result>(pending: Promise<Result>, failureMessage: string): Promise<Result> {
    const timeout = setTimeout(() => connection.abort(), STALL_TIMEOUT_MS);
    try {
      return await pending;
    } catch (cause) {
      signal?.throwIfAborted();
      const stallMessage = `${host} sent nothing of ${name} for ${STALL_TIMEOUT_MS / 1000} seconds.`;
      throw new Error(connection.signal.aborted ? stallMessage : failureMessage, { cause });
    } finally {
      clearTimeout(timeout);
    }
  }

  try {
    const response = await awaitNetwork(
      fetch(url, {
        signal: AbortSignal.any(signal ? [signal, connection.signal] : [connection.signal]),
        credentials: 'omit',
        referrerPolicy: 'no-referrer',
        // The HTTP cache would hold a second copy, and could answer a retry with the same bad file.
        cache: 'no-store',
      }),
      `${host} could not be reached. The computer is offline, the network blocks that site, or a proxy answers for it without CORS headers.`,
    );
    if (!response.ok || !response.body) {
      const hint = [401, 403, 407, 451].includes(response.status) ? ' The network may block that site.' : '';
      throw new Error(`${host} answered the request for ${name} with HTTP ${response.status}.${hint}`);
    }
    const reader = response.body.getReader();
    for (;;) {
      const { value } = await awaitNetwork(reader.read(), `${name} is truncated: the connection to ${host} was lost.`);
      if (!value) return;
      yield value;
    }
  } finally {
    connection.abort();
  }
}
