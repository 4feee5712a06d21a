import { type FileEntry, Reader, Uint8ArrayWriter, ZipReader } from '@zip.js/zip.js/lib/zip-core-native.js';
import { maxBy, uniq } from 'es-toolkit';
import { inflateSync } from 'fflate';
import { createCRC32, type IHasher } from 'hash-wasm';
import { decodeText, detectEncoding, encodeText } from '../decode-text.ts';
import { getFileKind } from '../file-kinds.ts';
import { removeExtension } from '../paths.ts';
import { type ArchiveEntry, ArchiveError } from './entries.ts';

const WINDOW_BYTES = 8_000_000;
const MAX_SMALL_ENTRY_BYTES = 500_000;
const [STORED, DEFLATED] = [0, 8];
const LOCAL_HEADER_BYTES = 30;
const NAME_SAMPLE_SIZE = 20;
/** Those in which Windows writes the names in a ZIP file. */
const OEM_CODE_PAGES = [437, 720, 737, 775, 850, 852, 857, 862, 866, 874, 932, 936, 949, 950].map((id) => `cp${id}`);

/** Each read of a blob is an inter-process call, and zip.js makes several per entry. This reader reads ahead. */
class WindowReader extends Reader<Blob> {
  private readonly blob: Blob;
  private start = 0;
  private buffer = new Uint8Array();

  constructor(blob: Blob) {
    super(blob);
    this.blob = blob;
    this.size = blob.size;
  }

  override async readUint8Array(offset: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    if (offset < this.start || offset + length > this.start + this.buffer.length) {
      const part = await this.blob.slice(offset, offset + Math.max(length, WINDOW_BYTES)).arrayBuffer();
      [this.start, this.buffer] = [offset, new Uint8Array(part)];
    }
    return this.buffer.slice(offset - this.start, offset - this.start + length);
  }
}

export async function readZipEntries(archive: Blob): Promise<ArchiveEntry[]> {
  const source = new WindowReader(archive);
  const reader = new ZipReader(source, {
    useWebWorkers: false,
    checkCrc32: true,
    // The caller sanitises paths, so one invalid name does not reject the whole archive.
    filenameValidation: 'tolerant',
  });
  const files = (await reader.getEntries()).flatMap((entry) => (entry.directory || entry.symlink ? [] : entry));
  if (files.some((entry) => entry.encrypted)) {
    throw new ArchiveError('The archive has a password. Unpack it, and choose the folder.');
  }
  const crc32 = await createCRC32();
  const encoding = await detectNameEncoding(files);
  return files.map((entry) => ({
    path: hasLegacyName(entry) ? decodeText(entry.rawFilename, encoding) : entry.filename,
    size: entry.uncompressedSize,
    read: () => (isSmallEntry(entry) ? readSmallEntry(source, entry, crc32) : entry.getData(new Uint8ArrayWriter())),
  }));
}

/** Without the UTF-8 flag, a name is in the code page of the computer that wrote it. */
const hasLegacyName = (entry: FileEntry) => !entry.filenameUTF8 && entry.rawFilename.some((byte) => byte > 0x7f);

/** One name is too short to reveal its code page, so all are detected together, each directory once. */
async function detectNameEncoding(files: FileEntry[]): Promise<string> {
  const names = files.filter(hasLegacyName).map(({ rawFilename }) => decodeText(rawFilename, 'latin1'));
  const words = uniq(names.flatMap((name) => removeExtension(name).split('/'))).filter((word) =>
    /\P{ASCII}/u.test(word),
  );
  const detected = detectEncoding(encodeText(words.join(' '), 'latin1'));
  const table = files.find(
    ({ filename, uncompressedSize }) =>
      getFileKind(filename) === 'table' && !/\.xls.$/i.test(filename) && uncompressedSize < WINDOW_BYTES,
  );
  if (detected === 'utf-8' || !table) return detected;

  // A table that lists the files is better evidence than a few short names.
  const text = decodeText(await table.getData(new Uint8ArrayWriter()));
  const sample = words.slice(0, NAME_SAMPLE_SIZE).map((word) => encodeText(word, 'latin1'));
  const countListed = (encoding: string) => sample.filter((word) => text.includes(decodeText(word, encoding))).length;
  return maxBy([detected, ...OEM_CODE_PAGES], countListed) ?? detected;
}

const isSmallEntry = (entry: FileEntry) =>
  entry.compressedSize < MAX_SMALL_ENTRY_BYTES && [STORED, DEFLATED].includes(entry.compressionMethod);

/** The streams that zip.js sets up for each entry cost ten times more than inflating a small one (APPNOTE 4.3.7). */
async function readSmallEntry(
  source: WindowReader,
  entry: FileEntry,
  crc32: IHasher,
): Promise<Uint8Array<ArrayBuffer>> {
  const header = new DataView((await source.readUint8Array(entry.offset, LOCAL_HEADER_BYTES)).buffer);
  const start = entry.offset + LOCAL_HEADER_BYTES + header.getUint16(26, true) + header.getUint16(28, true);
  const compressed = await source.readUint8Array(start, entry.compressedSize);
  // The extra byte detects an entry that is longer than it declares.
  const bytes =
    entry.compressionMethod === STORED
      ? compressed
      : inflateSync(compressed, { out: new Uint8Array(entry.uncompressedSize + 1) });
  if (bytes.length !== entry.uncompressedSize || parseInt(crc32.init().update(bytes).digest(), 16) !== entry.crc32)
    throw new Error(`Entry ${entry.filename} does not match its declared size or CRC-32.`);
  return bytes;
}
