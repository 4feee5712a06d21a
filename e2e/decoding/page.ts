import { createWorkerStarter } from '../../src/platform/browser/start-worker.ts';
import { createClient } from '../../src/platform/calls.ts';
import url from './decoder.worker.ts?worker&url';

Object.assign(globalThis, { decoder: createClient(createWorkerStarter(url)('pool', new AbortController())) });
