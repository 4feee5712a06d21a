// Checks a publisher's file against its pinned size and SHA-256, and names what it is instead.
import { formatInteger } from '../dataset/limits.ts';
import type { ModelFile } from '../pretrained/catalogue.ts';

/** The `name` of the error for a file with the wrong content. Unlike a class, a name survives `postMessage`. */
export const INVALID_FILE_ERROR = 'InvalidModelFileError';
/** Enough to recognise an HTML page or a Git LFS pointer. */
const HEAD_LENGTH = 256;

function describeContent({ bytes, sha256 }: ModelFile, head: string, byteCount: number): string {
  if (head.startsWith('version https://git-lfs'))
    return 'is a Git LFS pointer, not the file itself. Run “git lfs pull” in its clone.';
  if (/^\s*<(!doctype|!--|\?xml|html|head|body|meta|script|title)/i.test(head))
    return 'is an HTML page, not the model. A proxy, a sign-in page or a file’s preview page took its place.';
  if (byteCount < bytes) return `is truncated: it has ${formatInteger(byteCount)} of ${formatInteger(bytes)} bytes.`;
  if (byteCount > bytes) return `is altered, or another model: it is larger than ${formatInteger(bytes)} bytes.`;
  return `is altered, or another revision: its SHA-256 is not ${sha256}.`;
}

/** Yields `chunks`, and throws before it ends unless they are exactly `file`. */
export async function* verifyModelFile(file: ModelFile, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const hasher = await (await import('hash-wasm')).createSHA256();
  const head: number[] = [];
  let byteCount = 0;
  for await (const chunk of chunks) {
    head.push(...chunk.subarray(0, HEAD_LENGTH - head.length));
    byteCount += chunk.length;
    if (byteCount > file.bytes) break;
    hasher.update(chunk);
    yield chunk;
  }
  if (byteCount === file.bytes && hasher.digest() === file.sha256) return;
  const description = describeContent(file, new TextDecoder().decode(Uint8Array.from(head)), byteCount);
  throw Object.assign(new Error(`${file.name} ${description}`), { name: INVALID_FILE_ERROR });
}
