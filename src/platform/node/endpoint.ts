import type { MessagePort } from 'node:worker_threads';
import type { Endpoint } from 'comlink';
import createNodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';

/** A port's own `addEventListener` would do, but its first event loads Node's HTTP client, in every thread. */
export const toEndpoint = (port: MessagePort): Endpoint => createNodeEndpoint(port);
