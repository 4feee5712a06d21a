// Object URLs for image previews, created a few at a time and held in a bounded cache.
import { LRUCache } from 'lru-cache';
import { useEffect, useMemo, useState } from 'react';
import type { ImageSource } from '../../dataset/record.ts';
import { getObjectId } from '../../math/identity.ts';
import { getErrorMessage } from '../../workspace/tasks.ts';
import { workspace } from '../store.ts';

interface ImageUrl {
  readonly url?: string;
  readonly error?: string;
}

const PREVIEW_CONCURRENCY = 6;

const cache = new LRUCache<string, { url: string; byteCount: number }>({
  max: 4_000,
  maxSize: 96_000_000,
  sizeCalculation: ({ byteCount }) => byteCount,
  // An image that is on screen has loaded, and no longer needs its URL.
  dispose: ({ url }) => URL.revokeObjectURL(url),
});

const getCacheKey = (files: ImageSource, path: string, maxSide: number) => `${getObjectId(files)} ${maxSide} ${path}`;

async function loadImageUrl(files: ImageSource, path: string, maxSide: number): Promise<ImageUrl> {
  const key = getCacheKey(files, path, maxSide);
  if (cache.has(key)) return { url: cache.get(key)?.url };
  const [bytes] = await files.read([path]);
  if ('reason' in bytes) return { error: bytes.reason };
  const preview = await workspace.createPreview(bytes, maxSide);
  // Another tile may have created it meanwhile, and be loading it.
  if (!cache.has(key)) cache.set(key, { url: URL.createObjectURL(preview), byteCount: preview.size });
  return { url: cache.get(key)?.url };
}

const pendingRequests = new Set<() => Promise<void>>();
let activeCount = 0;

function startPendingRequests(): void {
  for (const request of pendingRequests) {
    if (activeCount >= PREVIEW_CONCURRENCY) return;
    pendingRequests.delete(request);
    activeCount++;
    void request().finally(() => {
      activeCount--;
      startPendingRequests();
    });
  }
}

function runAfterPaint(callback: () => void): void {
  // A hidden page has no animation frames.
  if (document.hidden) setTimeout(callback);
  else requestAnimationFrame(() => setTimeout(callback));
}

/** Returns a function that cancels the request, so that images that were scrolled past are never read. */
export function requestImageUrl(
  files: ImageSource,
  path: string,
  maxSide: number,
  onResult: (result: ImageUrl) => void,
): () => void {
  let isCancelled = false;
  const request = async () => {
    const result = await loadImageUrl(files, path, maxSide).catch((error) => ({ error: getErrorMessage(error) }));
    if (!isCancelled) onResult(result);
  };
  // Each URL costs a call to another process, which must not delay drawing the tiles.
  if (pendingRequests.size === 0) runAfterPaint(startPendingRequests);
  pendingRequests.add(request);
  return () => {
    isCancelled = true;
    pendingRequests.delete(request);
  };
}

/** A URL for the upright image at about `maxSide` pixels, or why there is none. Neither while it loads. */
export function useImageUrl(files: ImageSource, path: string | undefined, maxSide: number): ImageUrl {
  const key = getCacheKey(files, path ?? '', maxSide);
  const cachedUrl = useMemo(() => cache.get(key)?.url, [key]);
  const [loaded, setLoaded] = useState<ImageUrl & { key: string }>();
  useEffect(() => {
    if (cachedUrl || path === undefined) return undefined;
    return requestImageUrl(files, path, maxSide, (result) => setLoaded({ key, ...result }));
  }, [cachedUrl, key, files, path, maxSide]);
  return cachedUrl ? { url: cachedUrl } : loaded?.key === key ? loaded : {};
}
