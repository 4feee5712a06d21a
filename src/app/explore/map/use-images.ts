import { LRUCache } from 'lru-cache';
import { useEffect, useMemo, useReducer } from 'react';
import type { ImageSource } from '../../../dataset/record.ts';
import { requestImageUrl } from '../../images/use-image-url.ts';

const REDRAW_MS = 120;

/** Loads the images at `paths` for a canvas, and renders again now and then as they arrive. */
export function useImages(
  files: ImageSource,
  paths: readonly string[],
): (path: string) => HTMLImageElement | undefined {
  const cache = useMemo(() => new LRUCache<string, HTMLImageElement>({ max: 1500 }), []);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const serialisedPaths = JSON.stringify(paths);
  useEffect(() => {
    let timer: number | undefined;
    const scheduleRedraw = () =>
      (timer ??= window.setTimeout(() => {
        timer = undefined;
        redraw();
      }, REDRAW_MS));
    function loadImage(path: string, url?: string) {
      // A record whose image cannot be shown stays a dot.
      if (url === undefined) return;
      const image = Object.assign(new Image(), { src: url });
      image.onload = () => {
        cache.set(path, image);
        scheduleRedraw();
      };
    }
    const cancelFunctions = (JSON.parse(serialisedPaths) as string[])
      .filter((path) => !cache.has(path))
      .map((path) => requestImageUrl(files, path, 320, ({ url }) => loadImage(path, url)));
    return () => cancelFunctions.forEach((cancel) => cancel());
  }, [files, serialisedPaths, cache]);
  return (path) => cache.get(path);
}
