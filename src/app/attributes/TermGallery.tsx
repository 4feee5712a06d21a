import { Text } from '@mantine/core';
import { memoize } from 'es-toolkit';
import { type ReactNode, useMemo } from 'react';
import type { Matrix } from '../../math/matrix.ts';
import { getOutputKeys } from '../../pipeline/run.ts';
import { createMentionFinder } from '../../text/mining.ts';
import { createRelevanceLookup, findTrainedRows } from '../../workspace/metrics/rankings.ts';
import type { TermRanking } from '../../workspace/terms.ts';
import { CaptionLine, CaptionText } from '../components/Caption.tsx';
import { Gallery } from '../components/Gallery.tsx';
import { Highlighted } from '../components/Highlighted.tsx';
import type { RelevanceControls } from '../components/use-gallery-commands.ts';
import { formatScore, getRecordName } from '../format.ts';
import { useRelevanceSources, workspace } from '../store.ts';
import { useModelTokeniser } from '../use-tokeniser.ts';

interface Props extends TermRanking {
  label: string;
  empty: ReactNode;
  /** The run's own, or its held-out ones. */
  scores: Matrix;
  highlightedPosition?: number;
}

/** A caption needs no more of a description than this. */
const MAX_SEARCHED_LENGTH = 4000;

export function TermGallery({ run, output, scores, ...galleryProps }: Props) {
  const { dataset, records, model, result } = run;
  const { recipe, outputs } = model;
  const { column, value } = getOutputKeys(model)[output];
  const lookup = createRelevanceLookup(run, output, useRelevanceSources(dataset));
  const tokeniser = useModelTokeniser(model);
  // Tiles render again on every key press and scroll, while their texts stay the same.
  const findMentions = useMemo(() => {
    const finder = recipe.job === 'attributes' ? createMentionFinder([value], recipe.labels, tokeniser) : undefined;
    return memoize((text: string) => finder?.(text.slice(0, MAX_SEARCHED_LENGTH)) ?? []);
  }, [recipe, value, tokeniser]);

  const trainedRows = useMemo(() => findTrainedRows(run, output), [run, output]);

  const relevance: RelevanceControls = {
    getAnnotation: lookup.isRelevant,
    onAnnotate: (rows, isRelevant) =>
      workspace.setRelevance(dataset, { column, value, recordIds: rows.map((row) => records[row].id), isRelevant }),
  };

  function renderCaption(row: number, position: number) {
    const { text } = records[row];
    const score = formatScore(scores.data[row * scores.cols + output], result.scale);
    return (
      <>
        <CaptionLine value={score}>
          #{position + 1}
          {trainedRows.has(row) && (
            <Text
              span
              inherit
              c="dimmed"
              fw={400}
              title="The model learned from this image. The curve ranks it by a model that had not."
            >
              {' '}
              · trained
            </Text>
          )}
        </CaptionLine>
        <CaptionText>
          {text ? <Highlighted excerpt text={text} mentions={findMentions(text)} /> : getRecordName(records[row])}
        </CaptionText>
      </>
    );
  }
  return (
    <Gallery
      key={outputs[output]}
      {...{ dataset, records, relevance, ...galleryProps }}
      caption={renderCaption}
      captionLines={3}
    />
  );
}
