import { delay } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import { raceAbort } from '../calls.ts';
import { createSupervisor } from './supervisor.ts';

const POOL_SIZE = 2;

/** Its workers record their calls, which stay pending until the test resolves them. */
function startSupervisor() {
  const workers = [];
  const supervisor = createSupervisor((kind, lifetime) => {
    const calls = new Map();
    workers.push({ kind, lifetime, calls });
    return (method, request, options) =>
      raceAbort(
        [options?.signal, lifetime.signal],
        () => new Promise((resolve) => calls.set(method, { request, resolve })),
      );
  }, POOL_SIZE);
  onTestFinished(() =>
    workers.forEach(({ calls }) => calls.get('connectPool')?.request.inputs.forEach((port) => port.close())),
  );
  const getLiveWorkers = (kind) => workers.filter((worker) => worker.kind === kind && !worker.lifetime.signal.aborted);
  /** Resolves the call of `method` on the live worker that has one. */
  async function respond(kind, method) {
    await delay(0);
    getLiveWorkers(kind)
      .find(({ calls }) => calls.has(method))
      .calls.get(method)
      .resolve(`${method} result`);
  }
  return { ...supervisor, workers, getLiveWorkers, respond };
}

/** Starts a call, and returns a function that aborts it and expects its rejection. */
function startAbortable(call, method) {
  const controller = new AbortController();
  const response = call(method, {}, { signal: controller.signal });
  return () => {
    controller.abort(new Error('Cancelled'));
    return expect(response).rejects.toThrow('Cancelled');
  };
}

test('every engine gets a port to each worker of the one pool', () => {
  const { warmUp, callBackgroundEngine, getLiveWorkers } = startSupervisor();
  warmUp();
  warmUp();
  void callBackgroundEngine('run', {});
  expect(getLiveWorkers('pool')).toHaveLength(POOL_SIZE);
  expect(getLiveWorkers('engine').map(({ calls }) => calls.get('connectPool').request.inputs.length)).toEqual([2, 2]);
  expect(getLiveWorkers('files')).toHaveLength(1);
});

test('cancelling a run terminates the engine and the pool, and every other call still succeeds', async () => {
  const { callEngine, callBackgroundEngine, callSampleWorker, callPreviewWorker, workers, respond } = startSupervisor();
  const cancelRun = startAbortable(callEngine, 'run');
  const engineAndPool = [...workers];
  const responses = Promise.all([
    callPreviewWorker('createPreview', {}),
    callEngine('explain', {}),
    callEngine('findSimilar', {}, { signal: new AbortController().signal }),
    callBackgroundEngine('rankTextWords', {}),
    callSampleWorker('renderProductBatch', {}),
  ]);
  const previewWorker = workers[engineAndPool.length];
  await cancelRun();
  expect(engineAndPool.map(({ lifetime }) => lifetime.signal.aborted)).toEqual([true, true, true]);
  expect(previewWorker.lifetime.signal.aborted).toBe(false);
  for (const method of ['createPreview', 'renderProductBatch']) await respond('pool', method);
  for (const method of ['explain', 'findSimilar', 'rankTextWords']) await respond('engine', method);
  expect(await responses).toEqual(
    ['createPreview', 'explain', 'findSimilar', 'rankTextWords', 'renderProductBatch'].map(
      (method) => `${method} result`,
    ),
  );
});

test('cancelling a run does not restart a long background call', async () => {
  const { callEngine, callBackgroundEngine, workers, respond } = startSupervisor();
  const layout = callBackgroundEngine('layOutMap', {});
  await startAbortable(callEngine, 'run')();
  await respond('engine', 'layOutMap');
  expect(await layout).toBe('layOutMap result');
  expect(workers.filter(({ calls }) => calls.has('layOutMap'))).toHaveLength(1);
});

test('aborting a query terminates the engine, unless a run is in flight', async () => {
  const { callEngine, getLiveWorkers, respond } = startSupervisor();
  const run = callEngine('run', {});
  const [engine] = getLiveWorkers('engine');
  await startAbortable(callEngine, 'findSimilar')();
  await respond('engine', 'run');
  await run;
  expect(getLiveWorkers('engine')).toEqual([engine]);
  await startAbortable(callEngine, 'findSimilar')();
  expect(getLiveWorkers('engine')).toEqual([]);
});

test('a long background call has an engine to itself, and aborting it stops nothing else', async () => {
  const { callEngine, callBackgroundEngine, workers } = startSupervisor();
  void callEngine('run', {});
  const abortBaseline = startAbortable(callBackgroundEngine, 'run');
  for (const method of ['layOutMap', 'rankTextWords', 'rankTextWords']) void callBackgroundEngine(method, {});
  await abortBaseline();
  expect(workers.map(({ calls, lifetime }) => [[...calls.keys()].join(' '), lifetime.signal.aborted])).toEqual([
    ['connectPool run', false],
    ['connectEngine', false],
    ['connectEngine', false],
    ['connectPool run', true],
    ['connectPool layOutMap', false],
    ['connectPool rankTextWords', false],
  ]);
});

test('a dead pool worker fails the run with its cause, and the next run starts new workers', async () => {
  const { callEngine, getLiveWorkers, respond } = startSupervisor();
  const failed = callEngine('run', {});
  getLiveWorkers('pool')[1].lifetime.abort(new Error('HTTP 500'));
  await expect(failed).rejects.toThrow('HTTP 500');
  const retried = callEngine('run', {});
  await respond('engine', 'run');
  expect([await retried, getLiveWorkers('pool').length]).toEqual(['run result', POOL_SIZE]);
});

test('a files worker lives for one call, and the first call takes the spare unless that failed', async () => {
  const { warmUp, callFiles, workers, getLiveWorkers, respond } = startSupervisor();
  async function importFiles() {
    await Promise.all([callFiles('importFiles', {}), respond('files', 'importFiles')]);
    expect(getLiveWorkers('files')).toEqual([]);
  }
  warmUp();
  await importFiles();
  warmUp();
  getLiveWorkers('files')[0].lifetime.abort(new Error('HTTP 500'));
  await importFiles();
  const methods = workers.filter(({ kind }) => kind === 'files').map(({ calls }) => [...calls.keys()]);
  expect(methods).toEqual([['warmUp', 'importFiles'], ['warmUp'], ['importFiles']]);
});
