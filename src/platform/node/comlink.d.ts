// The package has no declarations under this module's extension.
declare module 'comlink/dist/esm/node-adapter.mjs' {
  export default function createNodeEndpoint(
    port: import('node:worker_threads').MessagePort,
  ): import('comlink').Endpoint;
}
