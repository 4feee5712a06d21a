// A local server that stands in for the publishers' hub, with the tiny models' files.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { PRETRAINED_MODEL_IDS, PRETRAINED_MODELS } from '../pretrained/catalogue.ts';
import { getHubFileUrl } from '../storage/model-download.ts';
import { getTinyModelFiles } from './tiny-model.ts';

type Responder = (response: ServerResponse, bytes: Uint8Array) => unknown;

export const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 88249960\n`;
export const HTML_PAGE = '\n<!DOCTYPE html>\n<html><body>Sign in to the guest network.</body></html>';

/** Like the real hub, it redirects each pinned URL to another that has the file. */
export async function startMockHub() {
  const filesByPath = new Map(
    PRETRAINED_MODEL_IDS.flatMap((id) =>
      PRETRAINED_MODELS[id].files.map(
        (file) => [getHubFileUrl(id, file, ''), getTinyModelFiles(id)[file.name]] as const,
      ),
    ),
  );
  const requests: IncomingMessage[] = [];
  const responders: Responder[] = [];
  const server = createServer((request, response) => {
    response.setHeader('access-control-allow-origin', '*');
    const path = request.url!.replace(/^\/cdn/, '');
    const bytes = filesByPath.get(path);
    if (!bytes || path === request.url) requests.push(request);
    if (!bytes) response.writeHead(404).end();
    else if (path === request.url) response.writeHead(302, { location: `/cdn${path}` }).end();
    else if (responders.length > 0) responders.shift()!(response, bytes);
    else response.end(bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** All but those that follow a redirect. */
    requests,
    /** `responder` answers the next request for a file. */
    respondOnce: (responder: Responder) => void responders.push(responder),
    /** Sends half of the next file, and resolves then. `finish` sends the rest. */
    suspendOnce(): Promise<{ finish: () => void; closed: Promise<unknown> }> {
      return new Promise((resolve) =>
        responders.push((response, bytes) => {
          const half = bytes.length >> 1;
          response.write(bytes.subarray(0, half));
          resolve({ finish: () => void response.end(bytes.subarray(half)), closed: once(response, 'close') });
        }),
      );
    },
    stop: () => server.close().closeAllConnections(),
  };
}
