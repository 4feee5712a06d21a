// The files of an archive, one at a time. Directories and symbolic links are skipped.
import { createTarDecoder } from 'modern-tar';

export interface ArchiveEntry {
  /** As stored in the archive, not sanitised. */
  readonly path: string;
  /** As the archive declares it. Both readers fail rather than return more. */
  readonly size: number;
  /** For a hard link, the earlier entry whose bytes it shares. */
  readonly linkTarget?: string;
  /** Must be called, if at all, before the next entry is requested. */
  read(): Promise<Uint8Array<ArrayBuffer>>;
}

/** Its message tells the user what to do. Any other error from an archive means that it is damaged. */
export class ArchiveError extends Error {}

export async function* readTarEntries(stream: ReadableStream<Uint8Array>): AsyncGenerator<ArchiveEntry> {
  // Safari cannot iterate over a stream.
  const reader = stream.pipeThrough(createTarDecoder({ strict: true })).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      const { header, body } = next.value;
      const read = async () => {
        const bytes = new Uint8Array(header.size);
        const parts = body.getReader();
        let offset = 0;
        for (let part = await parts.read(); !part.done; part = await parts.read()) {
          bytes.set(part.value, offset);
          offset += part.value.length;
        }
        if (offset < header.size)
          throw new Error(`Entry ${header.name} is truncated: expected ${header.size} bytes, got ${offset}.`);
        return bytes;
      };
      if (header.type === 'file') yield { path: header.name, size: header.size, read };
      if (header.type === 'link') yield { path: header.name, size: 0, linkTarget: header.linkname, read };
      if (!body.locked) await body.cancel();
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}
