// A dump of the database that release 0.1.0 wrote in Chromium from drawn images, without its largest cached stages.
// Its project has a damaged image, four runs (trained, retrained, categories, applied), annotations and a sweep.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { decode } from 'cborg/extended';

interface StoreDump {
  readonly name: string;
  readonly keyPath: string | null;
  readonly indexes: readonly { name: string; keyPath: string[] }[];
  /** A map is `{ mapEntries }`, and a blob is its bytes, because Playwright can pass neither to a page. */
  readonly entries: readonly [key: IDBValidKey, value: unknown][];
}

const DUMP_URL = new URL('../storage/migrations/fixtures/version-1-database.cbor.gz', import.meta.url);

/** `results` are the files `results.json` that the release wrote for the last three runs. */
export function readVersion1Dump() {
  return decode(new Uint8Array(gunzipSync(readFileSync(DUMP_URL)))) as { stores: StoreDump[]; results: unknown[] };
}

/** Resolves to the open connection. It refers to nothing outside itself, so that a page can run it. */
export function restoreVersion1Database(stores: readonly StoreDump[]): Promise<IDBDatabase> {
  function reviveValue(value: unknown, key?: string): unknown {
    if (key === 'blob') return new Blob([value as BlobPart]);
    if (Array.isArray(value)) return value.map((element) => reviveValue(element));
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
    if ('mapEntries' in value) return new Map(reviveValue(value.mapEntries) as [unknown, unknown][]);
    return Object.fromEntries(Object.entries(value).map(([name, child]) => [name, reviveValue(child, name)]));
  }
  const request = indexedDB.open('sightwords', 1);
  request.onupgradeneeded = () => {
    for (const { name, keyPath, indexes, entries } of stores) {
      const store = request.result.createObjectStore(name, { keyPath });
      for (const index of indexes) store.createIndex(index.name, index.keyPath);
      for (const [key, value] of entries) store.put(reviveValue(value), keyPath ? undefined : key);
    }
  };
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error!);
  });
}
