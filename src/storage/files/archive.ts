// The container of project and model files: an uncompressed ZIP with a manifest.
import {
  BlobReader,
  BlobWriter,
  type FileEntry,
  TextReader,
  TextWriter,
  ZipReader,
  ZipWriter,
} from '@zip.js/zip.js/lib/zip-core-native.js';
import { decode, encode } from 'cborg/extended';
import { z } from 'zod';
import { FORMAT_VERSION } from '../project.ts';

const MANIFEST_NAME = 'sightwords.json';
const MAX_MANIFEST_BYTES = 10_000;
const NO_COMPRESSION = 0;

const manifestSchema = z.object({ format: z.string(), version: z.int().positive(), entries: z.int().optional() });

export type ArchiveEntry = readonly [name: string, content: Blob];

export interface Archive {
  readonly format: string;
  readonly version: number;
  /** Slices of the file, so nothing is held in memory. */
  readonly entries: ReadonlyMap<string, Blob>;
}

/** The file is intact, but this version cannot read it. The message is for the user. */
export class UnsupportedFileError extends Error {}

export function encodeCbor(value: unknown): Blob {
  return new Blob([encode(value)]);
}

export async function decodeCbor(blob: Blob): Promise<unknown> {
  return decode(new Uint8Array(await blob.arrayBuffer())) as unknown;
}

/** Streams one entry at a time into a blob, which the browser moves to disk as it grows. */
export async function writeArchive(
  format: 'project' | 'model',
  entries: AsyncIterable<ArchiveEntry> | Iterable<ArchiveEntry>,
): Promise<Blob> {
  const zip = new ZipWriter(new BlobWriter('application/octet-stream'), { level: 0, useWebWorkers: false });
  let entryCount = 0;
  for await (const [name, content] of entries) {
    await zip.add(name, new BlobReader(content));
    entryCount++;
  }
  await zip.add(
    MANIFEST_NAME,
    new TextReader(JSON.stringify({ format, version: FORMAT_VERSION, entries: entryCount })),
  );
  return zip.close();
}

/** Verifies the checksum of every entry before it returns any. */
export async function readArchive(file: Blob, onBytesVerified?: (byteCount: number) => void): Promise<Archive> {
  const zip = new ZipReader(new BlobReader(file), { checkCrc32: true, strictness: 'strict', useWebWorkers: false });
  const fileEntries = (await zip.getEntries()).filter((entry): entry is FileEntry => !entry.directory);
  const manifestEntry = fileEntries.find(({ filename }) => filename === MANIFEST_NAME);
  if (!manifestEntry || manifestEntry.uncompressedSize > MAX_MANIFEST_BYTES) {
    throw new UnsupportedFileError('It is not a Sightwords project or model.');
  }
  const manifest = manifestSchema.parse(JSON.parse(await manifestEntry.getData(new TextWriter())));
  if (manifest.version > FORMAT_VERSION) {
    throw new UnsupportedFileError(
      `A newer version of Sightwords saved it (format ${manifest.version}; this one reads up to ${FORMAT_VERSION}). Update Sightwords to open it.`,
    );
  }

  const entries = new Map<string, Blob>();
  let verifiedBytes = 0;
  for (const entry of fileEntries.filter((other) => other !== manifestEntry)) {
    // Without compressed or overlapping entries, an archive cannot expand beyond its own size.
    verifiedBytes += entry.uncompressedSize;
    if (entry.compressionMethod !== NO_COMPRESSION || verifiedBytes > file.size) {
      throw new Error(`Archive entry ${entry.filename} is compressed or overlaps another.`);
    }
    await entry.getData(new WritableStream());
    const start = entry.localDirectory!.dataOffset;
    entries.set(entry.filename, file.slice(start, start + entry.uncompressedSize));
    onBytesVerified?.(verifiedBytes);
  }
  if (entries.size !== manifest.entries) {
    throw new Error(`Invalid number of archive entries: expected ${manifest.entries}, got ${entries.size}.`);
  }
  return { ...manifest, entries };
}
