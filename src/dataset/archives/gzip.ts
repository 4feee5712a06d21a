// RFC 1952 allows several members in a file, and tar pads its output with zeros. `DecompressionStream` rejects both.
import { Gunzip } from 'fflate';
import { createCRC32 } from 'hash-wasm';

/** Deflate expands by up to 1032 times, so this bounds the output of one step. */
const STEP_BYTES = 65_536;
const READ_BYTES = 64 * STEP_BYTES;
const TRAILER_BYTES = 8;
/** Covers a block of tar, which is 10 kB by default. */
const MAX_PADDING_BYTES = 2 ** 20;

export function decompressGzip(archive: Blob): ReadableStream<Uint8Array> {
  const chunks = readChunks(archive);
  return new ReadableStream({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: async () => void (await chunks.return(undefined)),
  });
}

/** The native decoder is faster. Where it fails, the other one starts again and supplies the remaining bytes. */
async function* readChunks(archive: Blob): AsyncGenerator<Uint8Array> {
  const reader = archive.stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  let deliveredBytes = 0;
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      deliveredBytes += next.value.length;
      yield next.value;
    }
  } catch {
    let offset = 0;
    for await (const chunk of inflateMembers(archive)) {
      const remainder = chunk.subarray(Math.max(0, deliveredBytes - offset));
      offset += chunk.length;
      if (remainder.length > 0) yield remainder;
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}

/** fflate ignores each member's trailer, which holds its CRC-32 and length, so they are checked here. */
async function* inflateMembers(archive: Blob): AsyncGenerator<Uint8Array> {
  const readBytes = async (start: number, end?: number) =>
    new Uint8Array(await archive.slice(start, end).arrayBuffer());
  const crc32 = (await createCRC32()).init();
  const chunks: Uint8Array[] = [];
  const members: { end: number; trailer: Uint8Array }[] = [];
  let memberBytes = 0;
  function finishMember(): Uint8Array {
    const trailer = new DataView(new ArrayBuffer(TRAILER_BYTES));
    trailer.setUint32(0, parseInt(crc32.digest(), 16), true);
    trailer.setUint32(4, memberBytes, true);
    crc32.init();
    memberBytes = 0;
    return new Uint8Array(trailer.buffer);
  }
  async function validateTrailer(trailer: Uint8Array, start: number, end: number): Promise<void> {
    const bytes = await readBytes(Math.max(0, start), end);
    if (bytes.some((_, offset) => trailer.every((byte, index) => bytes[offset + index] === byte))) return;
    throw new Error(`The gzip member that ends by byte ${end} does not match its CRC-32 and length.`);
  }

  const gunzip = new Gunzip((chunk) => {
    crc32.update(chunk);
    memberBytes += chunk.length;
    chunks.push(chunk);
  });
  gunzip.onmember = (end) => members.push({ end, trailer: finishMember() });
  let isStopped = false;
  for (let start = 0; start < archive.size && !isStopped; start += READ_BYTES) {
    const bytes = await readBytes(start, start + READ_BYTES);
    for (let offset = 0; offset < bytes.length && !isStopped; offset += STEP_BYTES) {
      try {
        gunzip.push(bytes.subarray(offset, offset + STEP_BYTES));
      } catch {
        // Padding or damage. Only padding follows a matching trailer.
        isStopped = true;
      }
      for (const { end, trailer } of members.splice(0)) await validateTrailer(trailer, end - TRAILER_BYTES, end);
      yield* chunks.splice(0);
    }
  }
  await validateTrailer(finishMember(), archive.size - MAX_PADDING_BYTES - TRAILER_BYTES, archive.size);
}
