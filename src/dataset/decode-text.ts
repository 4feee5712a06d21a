// All text is decoded here: descriptions, tables and the names in archives.
import { decode, encode, encodingExists } from 'iconv-lite/web';
import { chardet } from 'jschardet';

/**
 * Whether `bytes` hold at least as many valid multi-byte characters as damaged ones. The detector rules UTF-8 out at
 * the first invalid byte, which an export that cuts cells at a byte limit leaves.
 */
export function isUtf8(bytes: Uint8Array): boolean {
  if (isWide(bytes)) return false;
  const text = new TextDecoder().decode(bytes);
  let balance = 0;
  if (text.includes('\ufffd'))
    for (const [character] of text.matchAll(/\P{ASCII}/gu)) balance += character === '\ufffd' ? -1 : 1;
  return balance >= 0;
}

/** Whether `bytes` are UTF-16 or UTF-32, which have a byte-order mark or NULs. */
export const isWide = (bytes: Uint8Array): boolean => bytes[0] + bytes[1] === 0xff + 0xfe || bytes.includes(0);

/** Returns the name of the likeliest encoding that `decodeText` supports. */
export function detectEncoding(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return 'utf-8';
  const sample = isWide(bytes) ? bytes : listDistinctWords(bytes);
  const candidates = chardet.detectAll(sample, { ignoreThreshold: true, maxBytes: sample.length });
  const names = candidates.map(({ encoding }) => encoding?.toLowerCase() ?? '');
  const name = names.find((candidate) => encodingExists(candidate)) ?? 'utf-8';
  // An export needs the byte order.
  return /^utf-(16|32)$/.test(name) ? name + (bytes[0] === 0xff ? 'le' : 'be') : name;
}

/** The detector's models are of prose. A table that repeats `Sac à main` in every row would be taken for Cyrillic. */
function listDistinctWords(bytes: Uint8Array): Uint8Array {
  const words = new Set<string>();
  for (const [word] of decode(bytes, 'latin1').matchAll(/[^\t\n\r ,;]+/g))
    if (/\P{ASCII}/u.test(word) || !/\d/.test(word)) words.add(word);
  return encode([...words].join(' '), 'latin1');
}

/** Removes a byte-order mark, and replaces invalid bytes with U+FFFD. */
export const decodeText = (bytes: Uint8Array, encoding = detectEncoding(bytes)): string => decode(bytes, encoding);

/** Writes no byte-order mark, and replaces a character that `encoding` lacks with `?`. */
export const encodeText = (text: string, encoding: string): Uint8Array => encode(text, encoding, { addBOM: false });
