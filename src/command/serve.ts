// Serves the built app on the loopback interface, and opens it.
import { once } from 'node:events';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import open from 'open';
import sirv from 'sirv';
import { getModelDirectory } from '../platform/node/model-directory.ts';
import { PRETRAINED_MODEL_IDS, PRETRAINED_MODELS } from '../pretrained/catalogue.ts';
import { getHostedFilePath } from '../storage/model-download.ts';

/** This module is two levels below the package's root, in src/ and in lib/ alike. */
const SITE_DIRECTORY = join(import.meta.dirname, '../../dist');

/** By URL path. Nothing else in the models' directory is served. */
const MODEL_FILE_PATHS = new Map<string, string>(
  PRETRAINED_MODEL_IDS.flatMap((id) =>
    PRETRAINED_MODELS[id].files.map(
      (file) => [`/${getHostedFilePath(id, file)}`, join(getModelDirectory(id), file.name)] as const,
    ),
  ),
);

function serveModelFile({ url = '', method }: IncomingMessage, response: ServerResponse): void {
  const path = MODEL_FILE_PATHS.get(url);
  if (!path || !existsSync(path)) return void response.writeHead(404).end();
  response.writeHead(200, { 'Content-Type': 'application/octet-stream', 'Content-Length': statSync(path).size });
  if (method === 'HEAD') response.end();
  // The page detects a truncated file.
  else pipeline(createReadStream(path), response, () => undefined);
}

/** Settles when the server closes. */
export async function serveSite(options: { port: number; open: boolean }): Promise<void> {
  const { port } = options;
  if (!existsSync(join(SITE_DIRECTORY, 'index.html')))
    throw new Error(`${SITE_DIRECTORY} holds no built app. Run "npm run build" first.`);

  // `dev` looks up files on each request, so a new build needs no restart.
  const serveFile = sirv(SITE_DIRECTORY, { dev: true, etag: true });
  const server = createServer((request, response) =>
    serveFile(request, response, () => serveModelFile(request, response)),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const message =
      cause.code === 'EADDRINUSE'
        ? `Port ${port} is in use. If Sightwords is already running, open http://127.0.0.1:${port}/. If not, choose another with --port.`
        : `Cannot serve on port ${port}: ${cause.message}`;
    throw new Error(message, { cause });
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  console.log(`Sightwords is at ${url}\nPress Ctrl+C to stop.`);
  if (options.open) open(url).catch(() => console.log('Open that address in your browser.'));
  await once(server, 'close');
}
