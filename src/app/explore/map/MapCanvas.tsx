import { Group, SegmentedControl } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { IconFocusCentered, IconMinus, IconPhoto, IconPhotoOff, IconPlus } from '@tabler/icons-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { Dataset } from '../../../dataset/dataset.ts';
import { IconButton } from '../../components/IconButton.tsx';
import { openDetail } from '../../state/dialogs.ts';
import { drawClassLabels, positionClassLabels } from './class-labels.ts';
import { drawDots, drawOutline, drawPin, type Scene } from './draw.ts';
import classes from './map.module.css';
import { useGestures, ZOOM_STEP } from './use-gestures.ts';
import { useImages } from './use-images.ts';
import { findEnclosedRecords, type ImagePlacement, selectPins, type Point, toCanvas, FULL_VIEW } from './view.ts';

interface Props {
  dataset: Dataset;
  scene: Scene;
  /** The selection, or else every record on the map. */
  listed: readonly number[];
  onSelect: (recordIndices?: number[]) => void;
  /** The legend. */
  children: ReactNode;
}

/** A thumbnail's fraction of its cell. Dots show in the rest. */
const THUMBNAIL_FRACTION = 0.7;
const DOT_HIT_RADIUS = 8;

export function MapCanvas({ dataset, scene, listed, onSelect, children }: Props) {
  const { layout } = scene;
  const { records, files } = dataset;
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [view, setView] = useState(FULL_VIEW);
  const [tool, setTool] = useState('Select');
  const [showsThumbnails, setShowsThumbnails] = useState(true);
  const viewport = { ...view, width, height };

  // The grid changes in steps, so that the same thumbnails stay up while the map moves.
  const level = Math.floor(2 * Math.log2(view.zoom) + 1e-6);
  const side = Math.min(Math.max(Math.sqrt((width * height) / listed.length), 40) + 6 * level, 96);
  const [columns, rows] = [width, height].map((size) =>
    Math.max(Math.floor((size * 2 ** (level / 2) * THUMBNAIL_FRACTION) / side), 1),
  );
  const pins = useMemo(
    () => (showsThumbnails && width > 0 ? selectPins(layout, listed, columns, rows, THUMBNAIL_FRACTION) : []),
    [showsThumbnails, width, layout, listed, columns, rows],
  );
  const classLabels = useMemo(() => positionClassLabels(scene, listed), [scene, listed]);
  const isNear = (position: Point, [x, y]: Point, maxDx: number, maxDy = maxDx) => {
    const pixel = toCanvas(viewport, position);
    return Math.abs(pixel[0] - x) <= maxDx && Math.abs(pixel[1] - y) <= maxDy;
  };
  const visiblePins = pins.filter(({ position }) =>
    isNear(position, [width / 2, height / 2], (width + side) / 2, (height + side) / 2),
  );
  const getPath = ({ recordIndex }: ImagePlacement) => records[recordIndex].images[0];
  const getImage = useImages(files, visiblePins.map(getPath));

  const { handlers, outline, zoomBy } = useGestures(viewport, {
    isSelectTool: tool === 'Select',
    onView: setView,
    onOutline: (drawn) => onSelect(drawn && findEnclosedRecords(layout, drawn)),
    onTap(pixel) {
      const recordIndex =
        visiblePins.find(({ position }) => isNear(position, pixel, side / 2))?.recordIndex ??
        listed.find((dot) => isNear([layout.x[dot], layout.y[dot]], pixel, DOT_HIT_RADIUS));
      if (recordIndex === undefined) onSelect();
      else openDetail({ dataset, records, order: listed }, listed.indexOf(recordIndex));
    },
  });

  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      const context = canvas.current?.getContext('2d');
      if (!context) return;
      // Setting the size also clears the canvas.
      Object.assign(context.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      context.scale(devicePixelRatio, devicePixelRatio);
      context.imageSmoothingQuality = 'medium';
      drawDots(context, viewport, scene);
      for (const pin of visiblePins) {
        const image = getImage(getPath(pin));
        if (image) drawPin(context, viewport, scene, pin, image, side);
      }
      drawClassLabels(context, viewport, classLabels);
      drawOutline(context, viewport, outline);
    });
    return () => cancelAnimationFrame(frame);
  });

  return (
    <>
      <div ref={ref} className={classes.map} data-tool={tool}>
        <canvas
          ref={canvas}
          role="application"
          tabIndex={0}
          aria-label="Map. Arrows move, plus and minus zoom, Enter selects what is in view, Escape clears."
          {...handlers}
        />
      </div>
      <Group gap="xs" align="flex-start">
        {children}
        <Group gap={2} ml="auto">
          <SegmentedControl
            size="xs"
            aria-label="What dragging does"
            data={['Select', 'Move']}
            value={tool}
            transitionDuration={0}
            onChange={setTool}
          />
          <IconButton label="Zoom in" icon={IconPlus} onClick={() => zoomBy(ZOOM_STEP)} />
          <IconButton label="Zoom out" icon={IconMinus} onClick={() => zoomBy(1 / ZOOM_STEP)} />
          <IconButton label="Show the whole map" icon={IconFocusCentered} onClick={() => setView(FULL_VIEW)} />
          <IconButton
            label={showsThumbnails ? 'Hide the thumbnails' : 'Show the thumbnails'}
            icon={showsThumbnails ? IconPhotoOff : IconPhoto}
            onClick={() => setShowsThumbnails(!showsThumbnails)}
          />
        </Group>
      </Group>
    </>
  );
}
