import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { JobRun, Variant } from '../../pipeline/run.ts';
import { NOVEL_CLASS_NAME } from '../../workspace/metrics/categories.ts';
import { CaptionLine, CaptionText } from '../components/Caption.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { Gallery } from '../components/Gallery.tsx';
import { Panel } from '../components/Panel.tsx';
import type { GalleryHandlers, RelevanceControls } from '../components/use-gallery-commands.ts';
import { formatCount, formatScore } from '../format.ts';
import { openLabelDialog } from '../state/dialogs.ts';
import { useLabelEdits, workspace } from '../store.ts';
import type { Listing, View } from './views.ts';

interface Props {
  run: JobRun<'categories'>;
  listing: Listing;
  /** By default, the model's own predictions. */
  variant?: Pick<Variant, 'predicted' | 'scores'>;
  view?: View;
  highlightedPosition?: number;
  empty?: ReactNode;
  actions?: ReactNode;
  autoFocus?: boolean;
  onKey?: GalleryHandlers['onKey'];
}

/** Images with their predictions. Annotating one as right gives it the predicted label. */
export function CategoryGallery({ run, listing, view = {}, empty, actions, ...props }: Props) {
  const { dataset, records, model, result } = run;
  const { scale, variants, isNovel } = result;
  const { variant = variants[0], ...galleryProps } = props;
  const { predicted } = variant;
  const isMainVariant = predicted === variants[0].predicted;
  // The other variants of a version 1 run have predictions but no scores.
  const scores = isMainVariant ? result.scores : variant.scores;
  const labels = useLabelEdits(dataset);
  const getPrediction = (row: number): string | undefined => model.outputs[predicted[row]];
  const getScoreText = (row: number, output: number) =>
    scores && formatScore(scores.data[row * scores.cols + output], scale);

  const relevance: RelevanceControls = {
    getAnnotation: (row) =>
      labels.has(records[row].id) ? labels.get(records[row].id) === getPrediction(row) : undefined,
    onAnnotate(rows, isRelevant) {
      if (isRelevant === false) openLabelDialog({ dataset, records, order: rows });
      else {
        // "None of these" is right without its nearest class being so.
        const edited = rows.filter((row) => !isRelevant || !isNovel?.[row]);
        if (edited.length > 0)
          workspace.setLabels(
            dataset,
            edited.map((row) => [records[row].id, isRelevant && getPrediction(row)]),
          );
      }
    },
  };

  function renderCaption(row: number, position: number) {
    const { label, split } = records[row];
    if (view.list === 'crossing') return <CaptionLine value={split}>{label}</CaptionLine>;
    if (isNovel?.[row] && view.rank === undefined) {
      const nearest = `${getScoreText(row, predicted[row])} ${getPrediction(row)}`;
      return (
        <>
          <CaptionLine>{NOVEL_CLASS_NAME}</CaptionLine>
          <CaptionText>{label === undefined ? nearest : `labelled ${label}`}</CaptionText>
        </>
      );
    }
    const shownClass = view.rank ?? getPrediction(row);
    return (
      <>
        {view.rank === undefined ? (
          <CaptionLine value={getScoreText(row, predicted[row])}>{shownClass}</CaptionLine>
        ) : (
          <CaptionLine value={getScoreText(row, model.outputs.indexOf(view.rank))}>#{position + 1}</CaptionLine>
        )}
        {label === undefined ? (
          <CaptionText>no label</CaptionText>
        ) : (
          <Text fz={11} lh="inherit" truncate c={label === shownClass ? 'var(--right)' : 'var(--wrong)'}>
            {label === shownClass ? '✓' : '✗'} labelled {label}
          </Text>
        )}
      </>
    );
  }

  const imageCount = (
    <Text size="xs" c="dimmed">
      {formatCount(listing.order.length, 'image')}
    </Text>
  );
  return (
    <Panel
      fill
      title={listing.title}
      help={scale === 'margin' ? `${listing.help} Scores only rank: higher is surer.` : listing.help}
      actions={
        <>
          {imageCount}
          {actions}
        </>
      }
    >
      <Gallery
        {...{ dataset, records, ...galleryProps }}
        order={listing.order}
        label={listing.title}
        caption={renderCaption}
        captionLines={view.list === 'crossing' ? 1 : 2}
        tileSize={112}
        relevance={view.rank === undefined && view.list !== 'crossing' ? relevance : undefined}
        empty={
          empty ?? <EmptyState title="No images here">Choose another cell or figure to see its images.</EmptyState>
        }
      />
    </Panel>
  );
}
