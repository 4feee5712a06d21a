// What the pointer, the wheel and the keys do on the map.
import { type KeyboardEvent, type MouseEvent, type PointerEvent, useRef, useState, type WheelEvent } from 'react';
import { createBox, anchorView, type Point, toMap, type MapTransform, type Viewport, FULL_VIEW } from './view.ts';

interface Handlers {
  /** Whether a plain drag draws a selection. Shift swaps it with moving. */
  readonly isSelectTool: boolean;
  readonly onView: (view: MapTransform) => void;
  /** In the map's units. No outline clears the selection. */
  readonly onOutline: (outline?: readonly Point[]) => void;
  readonly onTap: (pixel: Point) => void;
}

const DRAG_PIXELS = 5;
const STEP_PIXELS = 80;
export const ZOOM_STEP = Math.SQRT2;
const ARROWS = new Map<string, Point>([
  ['ArrowLeft', [1, 0]],
  ['ArrowRight', [-1, 0]],
  ['ArrowUp', [0, 1]],
  ['ArrowDown', [0, -1]],
]);

function getPixel({ currentTarget, clientX, clientY }: MouseEvent): Point {
  const { left, top } = currentTarget.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

export function useGestures(viewport: Viewport, { isSelectTool, onView, onOutline, onTap }: Handlers) {
  const drag = useRef<{ last: Point; path: readonly Point[]; isSelecting: boolean }>(undefined);
  const [outline, setOutline] = useState<readonly Point[]>([]);
  const centre: Point = [viewport.width / 2, viewport.height / 2];
  const zoomBy = (factor: number, pixel = centre) =>
    onView(anchorView(viewport, toMap(viewport, pixel), pixel, viewport.zoom * factor));
  function endDrag() {
    drag.current = undefined;
    setOutline([]);
  }

  const handlers = {
    onWheel: (event: WheelEvent) => zoomBy(2 ** (-event.deltaY / 300), getPixel(event)),
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      const last = getPixel(event);
      drag.current = { last, path: [toMap(viewport, last)], isSelecting: isSelectTool !== event.shiftKey };
    },
    onPointerMove(event: PointerEvent) {
      const [current, pixel] = [drag.current, getPixel(event)];
      if (!current || Math.hypot(pixel[0] - current.last[0], pixel[1] - current.last[1]) < DRAG_PIXELS) return;
      const path = [...current.path, toMap(viewport, pixel)];
      drag.current = { ...current, last: pixel, path };
      if (current.isSelecting) setOutline(closePath(path));
      else onView(anchorView(viewport, path[0], pixel));
    },
    onPointerUp(event: PointerEvent) {
      const current = drag.current;
      if (current?.path.length === 1) onTap(getPixel(event));
      else if (current?.isSelecting) onOutline(closePath(current.path));
      endDrag();
    },
    onPointerCancel: endDrag,
    onKeyDown(event: KeyboardEvent) {
      const { key } = event;
      const arrow = ARROWS.get(key);
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (arrow) {
        const pixel: Point = [centre[0] + STEP_PIXELS * arrow[0], centre[1] + STEP_PIXELS * arrow[1]];
        onView(anchorView(viewport, [viewport.x, viewport.y], pixel));
      } else if (key === '+' || key === '=') zoomBy(ZOOM_STEP);
      else if (key === '-') zoomBy(1 / ZOOM_STEP);
      else if (key === '0') onView(FULL_VIEW);
      else if (key === 'Enter')
        onOutline(createBox(toMap(viewport, [0, 0]), toMap(viewport, [viewport.width, viewport.height])));
      else if (key === 'Escape') onOutline();
      else return;
      event.preventDefault();
    },
  };
  return { handlers, zoomBy, outline };
}

/** A drag that runs nearly straight is the diagonal of a box. Any other is a loop. */
function closePath(path: readonly Point[]): readonly Point[] {
  const [first, last] = [path[0], path[path.length - 1]];
  const getDistance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const isStraight = path.every(
    (point) => getDistance(first, point) + getDistance(point, last) <= 1.15 * getDistance(first, last),
  );
  return isStraight ? createBox(first, last) : path;
}
