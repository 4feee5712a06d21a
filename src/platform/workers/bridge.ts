// Carries `method(request, options)` to another thread, for any service.
// Both ends expose an API on the one endpoint, so callbacks keep their order with the result.
import { type Endpoint, expose, transfer, wrap } from 'comlink';
import { mapValues, omit, pickBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { addPiece, copyPiece, toPieces } from '../../storage/pieces.ts';
import { type Call, type CallOptions, invokeMethod } from '../calls.ts';

/** Reaches the rows of a dataset's tables, as in `value.dataset.tables[0].rows`. */
const PIECE_DEPTH = 5;
/** The open dataset, one that a model was applied to, a dropped photo and a run under review. */
const MAX_STORED_REVISIONS = 4;

/** A value, without the entries of its long arrays and maps. The receiver requests those a piece at a time. */
interface Packet {
  readonly head: { readonly value: unknown };
  readonly pieceIds: readonly number[];
}

interface CallHeader {
  readonly callId: number;
  readonly method: string;
  readonly callbackNames: readonly string[];
  /** For each request field that was sent ahead, its key in the server's store. */
  readonly storeKeys: Record<string, string>;
}

interface ServerApi {
  call(header: CallHeader, request: Packet): Promise<Packet>;
  store(key: string, value: Packet): Promise<void>;
  evict(key: string): void;
}

interface ClientApi {
  callBack(callId: number, name: string, values: Packet): Promise<Packet>;
}

function collectTransferables(value: unknown, found = new Set<Transferable>()): Set<Transferable> {
  if (value instanceof ArrayBuffer || value instanceof MessagePort) found.add(value);
  else if (ArrayBuffer.isView(value)) found.add(value.buffer as ArrayBuffer);
  else if (value instanceof Map) value.forEach((entry) => collectTransferables(entry, found));
  else if (value && typeof value === 'object')
    Object.values(value).forEach((entry) => collectTransferables(entry, found));
  return found;
}

function openChannel<RemoteApi>(endpoint: Endpoint, localApi: ServerApi | ClientApi) {
  const unsentPieces = new Map<number, unknown>();
  let pieceCount = 0;
  function takePiece(pieceId: number): unknown {
    const piece = unsentPieces.get(pieceId);
    unsentPieces.delete(pieceId);
    return copyPiece(piece);
  }
  expose({ ...localApi, takePiece }, endpoint);
  const remote = wrap(endpoint) as unknown as RemoteApi & { takePiece(pieceId: number): Promise<unknown> };

  /** Transfers the buffers and ports within `owned`, a part of `value` that the sender must not use again. */
  function packValue(value: unknown, owned?: unknown): Packet {
    const transferables = [...collectTransferables(owned)];
    // Views of one buffer must not be in different messages.
    const [head, ...pieces] = transferables.length > 0 ? [] : toPieces({ value }, PIECE_DEPTH);
    if (pieces.length === 0) return transfer({ head: { value }, pieceIds: [] }, transferables);
    const pieceIds = pieces.map((piece) => {
      unsentPieces.set(++pieceCount, piece);
      return pieceCount;
    });
    return { head: head as Packet['head'], pieceIds };
  }

  async function unpackValue({ head, pieceIds }: Packet): Promise<unknown> {
    for (const pieceId of pieceIds) addPiece(head, await remote.takePiece(pieceId));
    return head.value;
  }
  return { remote, packValue, unpackValue };
}

/** Serves the `connectEndpoint` at the other end. `handleCall` gets the callbacks, but no signal. */
export function serveCalls(endpoint: Endpoint, handleCall: Call, { transfersResults = false } = {}): void {
  const storedValues = new Map<string, Promise<unknown>>();
  const { remote, packValue, unpackValue } = openChannel<ClientApi>(endpoint, {
    async store(key, packet) {
      await storedValues.set(key, unpackValue(packet)).get(key);
    },
    evict: (key) => void storedValues.delete(key),
    async call({ callId, method, callbackNames, storeKeys }, packet): Promise<Packet> {
      // Before the first wait, during which a later call may evict them.
      const storedFields = mapValues(storeKeys, (key) => storedValues.get(key));
      const request = (await unpackValue(packet)) as Record<string, unknown>;
      for (const [field, value] of Object.entries(storedFields)) request[field] = await value;

      const options: CallOptions = {};
      for (const name of callbackNames) {
        const callBack = (...values: unknown[]) =>
          remote.callBack(callId, name, packValue({ ...values })).then(unpackValue);
        // Nothing awaits a progress report, so one that is dropped must not be an unhandled rejection.
        options[name] =
          name === 'onProgress' ? (progress: unknown) => void callBack(progress).catch(() => {}) : callBack;
      }
      const result = await handleCall(method, request, options);
      return packValue(result, transfersResults && result);
    },
  });
}

const getRevision = (value: unknown) => (value as { revision?: unknown } | null | undefined)?.revision;

/**
 * Calls the `serveCalls` at the other end.
 * The buffers in `request.inputs` and in what a callback returns are transferred.
 * A request field with a string `revision` is sent once. Callbacks stop when the call settles or its signal aborts.
 */
export function connectEndpoint(endpoint: Endpoint): Call {
  const optionsByCallId = new Map<number, CallOptions>();
  let callCount = 0;
  const { remote, packValue, unpackValue } = openChannel<ServerApi>(endpoint, {
    async callBack(callId, name, packet): Promise<Packet> {
      const values = Object.values((await unpackValue(packet)) as object);
      const options = optionsByCallId.get(callId);
      if (!options || options.signal?.aborted) throw new Error(`${name} was called after its call had ended.`);
      const result = await invokeMethod(options, name, ...(values as unknown[]));
      return packValue(result, result);
    },
  });
  const sentValues = new LRUCache<string, Promise<void>, unknown>({
    max: MAX_STORED_REVISIONS,
    memoMethod: (key, _, { context: value }) => remote.store(key, packValue(value)),
    dispose: (_, key) => remote.evict(key),
  });

  return async (method, request, options = {}) => {
    const fields = (request ?? {}) as Record<string, unknown>;
    const revisedFields = pickBy(fields, (value) => typeof getRevision(value) === 'string');
    const storeKeys = mapValues(revisedFields, (value, field) => `${field} ${getRevision(value) as string}`);
    const sending = Object.entries(storeKeys).map(([field, key]) => sentValues.memo(key, { context: fields[field] }));
    const packet = packValue(sending.length > 0 ? omit(fields, Object.keys(storeKeys)) : request, fields.inputs);
    const callbackNames = Object.keys(options).filter((name) => typeof options[name] === 'function');
    const callId = ++callCount;
    optionsByCallId.set(callId, options);
    const response = remote.call({ callId, method, callbackNames, storeKeys }, packet);
    const [result] = await Promise.all([response, ...sending]).finally(() => optionsByCallId.delete(callId));
    return unpackValue(result);
  };
}
