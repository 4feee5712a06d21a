import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { range } from '../../math/arrays.ts';
import { estimateByteSize } from '../../math/byte-size.ts';
import { PIECE_ENTRIES, toPieces } from '../../storage/pieces.ts';
import { createClient, invokeMethod } from '../calls.ts';
import { connectEndpoint, serveCalls } from './bridge.ts';

/** `messages` lists what was posted in either direction. */
function openBridge(service, options) {
  const { port1, port2 } = new MessageChannel();
  const messages = [];
  for (const port of [port1, port2])
    port.addEventListener('message', ({ data }) => messages.push(structuredClone(data)));
  onTestFinished(() => port1.close());
  serveCalls(port2, async (method, ...values) => invokeMethod(service, method, ...values), options);
  return { client: createClient(connectEndpoint(port1)), messages };
}

const echo = (request) => request;
const createBuffer = () => Uint8Array.of(1, 2, 3).buffer;

test('a small call is one message each way, and keeps shared references', async () => {
  const { client, messages } = openBridge({ echo });
  const shared = { names: ['a'] };
  const result = await client.echo({ first: shared, second: shared });
  expect(result).toEqual({ first: shared, second: shared });
  expect(result.first).toBe(result.second);
  expect(messages).toHaveLength(2);
  expect(await client.echo()).toBeUndefined();
});

test('requests, callback arguments and results arrive whole, in messages of bounded size', async () => {
  const lengths = fc.constantFrom(0, 3, PIECE_ENTRIES, PIECE_ENTRIES + 1, 3 * PIECE_ENTRIES + 7);
  const { client, messages } = openBridge({
    relay: async (request, { onOutcome }) => (await onOutcome(7, request.dataset), [request.dataset]),
  });
  await fc.assert(
    fc.property(lengths, lengths, async (imageCount, rowCount) => {
      const createDataset = () => ({
        images: range(imageCount).map(String),
        descriptions: new Map(range(imageCount).map((index) => [`${index}`, 'text'])),
        tables: [{ bytes: Uint8Array.of(1, 2), rows: range(rowCount).map((row) => [`${row}`]) }],
        question: undefined,
      });
      const [dataset, expected, onOutcome] = [createDataset(), createDataset(), vi.fn()];
      const [result] = await client.relay({ dataset }, { onOutcome });
      expect([dataset, result, onOutcome.mock.calls]).toEqual([expected, expected, [[7, expected]]]);
      expect(Math.max(...messages.splice(0).map((message) => estimateByteSize(message)))).toBeLessThan(
        60 * PIECE_ENTRIES,
      );
    }),
    { numRuns: 12 },
  );
});

test('pieces keep the layout of format version 1', () => {
  const [items, rows] = [range(PIECE_ENTRIES + 1), range(PIECE_ENTRIES + 1)];
  expect(toPieces({ items, tables: [{ rows }] })).toEqual([
    { items: [], tables: [{ rows }] },
    ['items', items.slice(0, -1)],
    ['items', [PIECE_ENTRIES]],
  ]);
});

test('transfers `inputs` and what a callback returns, and copies other fields', async () => {
  const { client } = openBridge({ read: async (request, { readImages }) => [request, await readImages(['a'])] });
  const [input, codebook, image] = range(3).map(createBuffer);
  const result = await client.read(
    { inputs: [{ bytes: new Uint8Array(input) }], codebook },
    { readImages: () => [image] },
  );
  expect([input, codebook, image].map(({ detached }) => detached)).toEqual([true, false, true]);
  expect(result).toEqual([{ inputs: [{ bytes: Uint8Array.of(1, 2, 3) }], codebook: createBuffer() }, [createBuffer()]]);
});

test.each([true, false])(
  'with transfersResults %s, the server loses a returned buffer or keeps it',
  async (transfersResults) => {
    const vector = createBuffer();
    const { client } = openBridge({ getVector: () => ({ vector }) }, { transfersResults });
    expect([await client.getVector(), vector.detached]).toEqual([{ vector: createBuffer() }, transfersResults]);
  },
);

test('a field with a revision is sent once, even by overlapping calls', async () => {
  const received = new Set();
  const { client, messages } = openBridge({ count: ({ dataset }) => (received.add(dataset), dataset.records.length) });
  const dataset = { revision: 'a', records: ['first record', ...range(2 * PIECE_ENTRIES)] };
  const counts = [
    ...(await Promise.all([client.count({ dataset }), client.count({ dataset })])),
    await client.count({ dataset }),
  ];
  expect(counts).toEqual(range(3).map(() => 2 * PIECE_ENTRIES + 1));
  expect(JSON.stringify(messages).match(/first record/g)).toHaveLength(1);
  expect(received.size).toBe(1);
});

test('every call gets its own revisions, in any order of eviction', async () => {
  const { client } = openBridge({ echo });
  const revisionPairs = fc.array(fc.tuple(fc.nat(7), fc.nat(7)), { maxLength: 30, size: 'max' });
  await fc.assert(
    fc.property(revisionPairs, async (pairs) => {
      const requests = pairs.map(([first, second], index) => ({
        index,
        dataset: { revision: `${first}`, records: [first] },
        run: { revision: `${second}`, scores: [second] },
      }));
      expect(await Promise.all(requests.map((request) => client.echo(request)))).toEqual(requests);
    }),
  );
});

test('progress arrives before the result, and is dropped after it', async () => {
  let reportLater;
  const { client } = openBridge({
    echo,
    run(_, { onProgress }) {
      onProgress('early');
      reportLater = () => onProgress('late');
    },
  });
  const onProgress = vi.fn();
  await client.run({}, { onProgress });
  expect(onProgress.mock.calls).toEqual([['early']]);
  reportLater();
  await client.echo();
  expect(onProgress.mock.calls).toEqual([['early']]);
});

test('callbacks reject once the signal has aborted', async () => {
  const { client } = openBridge({ run: async (_, { readImages }) => [await readImages(), await readImages()] });
  const controller = new AbortController();
  const readImages = vi.fn(() => controller.abort());
  await expect(client.run({}, { signal: controller.signal, readImages })).rejects.toThrow(
    'readImages was called after',
  );
  expect(readImages).toHaveBeenCalledOnce();
});

test('an error keeps its name and message, and an uncloneable request leaves the bridge usable', async () => {
  const { client } = openBridge({ echo, run: (_, { readImages }) => readImages() });
  const readImages = () => Promise.reject(new RangeError('No such image.'));
  await expect(client.run({}, { readImages })).rejects.toMatchObject({ name: 'RangeError', message: 'No such image.' });
  const dataset = { revision: 'a' };
  await expect(client.echo({ dataset, read: echo })).rejects.toMatchObject({ name: 'DataCloneError' });
  expect(await client.echo({ dataset })).toEqual({ dataset });
});
