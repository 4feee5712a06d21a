// Files that are concatenated in a blob. Each read of a blob is a round trip to another process, so adjacent files share one.
import pMap from 'p-map';
import { range } from '../math/arrays.ts';

/** A byte range of a blob that holds many files. */
export interface PackedFile {
  readonly pack: Blob;
  readonly start: number;
  readonly end: number;
}

/** Reading this many unrequested bytes costs about as much as another round trip. */
const MAX_GAP_BYTES = 200_000;
/** A span may be a whole pack, of 16 MB. */
const SPAN_CONCURRENCY = 8;

export const getPackedBlob = ({ pack, start, end }: PackedFile): Blob => pack.slice(start, end);

/** Returns the byte ranges to read, each with the indices of the `files` that it contains. */
function mergeIntoSpans(files: readonly PackedFile[]) {
  const spans: { pack: Blob; start: number; end: number; fileIndices: number[] }[] = [];
  for (const packIndices of Map.groupBy(range(files.length), (index) => files[index].pack).values()) {
    for (const index of packIndices.sort((a, b) => files[a].start - files[b].start)) {
      const { pack, start, end } = files[index];
      const last = spans.at(-1);
      if (last?.pack === pack && start - last.end <= MAX_GAP_BYTES) {
        last.end = Math.max(last.end, end);
        last.fileIndices.push(index);
      } else spans.push({ pack, start, end, fileIndices: [index] });
    }
  }
  return spans;
}

/** Returns `undefined` for a file whose pack is unreadable, as it is after the user clears the site's data. */
export async function readPackedFiles(files: readonly PackedFile[]): Promise<(ArrayBuffer | undefined)[]> {
  const contents = files.map((): ArrayBuffer | undefined => undefined);
  const readSpan = async (span: ReturnType<typeof mergeIntoSpans>[number]) => {
    const bytes = await getPackedBlob(span)
      .arrayBuffer()
      .catch(() => undefined);
    for (const index of span.fileIndices)
      contents[index] = bytes?.slice(files[index].start - span.start, files[index].end - span.start);
  };
  await pMap(mergeIntoSpans(files), readSpan, { concurrency: SPAN_CONCURRENCY });
  return contents;
}
