import { Group, SegmentedControl, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ImageSource } from '../../../dataset/record.ts';
import { getFileName } from '../../../dataset/paths.ts';
import detail from '../../detail/detail.module.css';
import { formatCount } from '../../format.ts';
import { Thumbnail } from '../../images/Thumbnail.tsx';
import { Pending } from '../Pending.tsx';
import { HeatmapOverlay, Keypoints } from './Overlays.tsx';
import { selectOverlay, type ExplanationState } from './use-explanation.ts';
import classes from './explanation.module.css';

interface Props {
  files: ImageSource;
  /** Absent for a record without an image. */
  path?: string;
  why: ExplanationState;
  /** Shown beside the overlay control. */
  children: ReactNode;
}

export function ExplainedImage({ files, path, why, children }: Props) {
  const { prediction, inspection, explanation, overlays, overlay } = why;
  const [size, heatmap] = [inspection.value, explanation.value?.heatmap];
  const overlayElement =
    overlay === 'Keypoints'
      ? size && <Keypoints {...size} />
      : overlay !== 'Photo' && size && heatmap && prediction && <HeatmapOverlay {...{ size, heatmap, prediction }} />;

  function renderNote() {
    if (overlay === 'Photo' || path === undefined) return null;
    if (!size) return <Pending request={inspection} activity="Looking at the picture" />;
    if (overlay === 'Keypoints') {
      const isUnused = prediction && !prediction.run.model.recipe.features.some(({ kind }) => kind === 'keypoint-sift');
      return `${formatCount(size.keypoints.length / 3, 'SIFT keypoint')}, each at its own scale.${isUnused ? ' This model does not use them.' : ''}`;
    }
    if (!heatmap) return <Pending request={explanation} activity="Hiding each part in turn" />;
    return (
      <>
        <span className={classes.key} data-for /> for {prediction?.name} <span className={classes.key} /> against: how
        the score moves when a part is hidden
      </>
    );
  }

  return (
    <>
      <div className={`${detail.image} ${classes.image}`} data-overlay={overlayElement ? overlay : undefined}>
        <Thumbnail size={1200} {...{ files, path }} alt={getFileName(path ?? '')} />
        {overlayElement}
      </div>
      <Group justify="space-between" gap="xs">
        <SegmentedControl
          size="xs"
          aria-label="Overlay"
          data={overlays}
          value={overlay}
          transitionDuration={0}
          onChange={selectOverlay}
        />
        {children}
      </Group>
      <Text component="div" size="xs" c="dimmed" mih={17}>
        {renderNote()}
      </Text>
    </>
  );
}
