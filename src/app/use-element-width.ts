import { useCallback, useState } from 'react';

/** Unlike Mantine's `useElementSize`, it has the width before the first paint, which saves two frames. */
export function useElementWidth() {
  const [width, setWidth] = useState(0);
  const ref = useCallback((element: HTMLElement | null) => {
    if (!element) return undefined;
    const measureWidth = () => setWidth(Math.floor(element.getBoundingClientRect().width));
    const observer = new ResizeObserver(measureWidth);
    observer.observe(element);
    measureWidth();
    return () => observer.disconnect();
  }, []);
  return { ref, width };
}
