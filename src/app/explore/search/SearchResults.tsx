import { useMemo } from 'react';
import type { Condition } from '../../../pipeline/explore/query.ts';
import { TEXT_MODEL_ID } from '../../../pipeline/presets/pretrained.ts';
import type { Scope } from '../../../workspace/explore/scope.ts';
import { searchScope } from '../../../workspace/explore/search.ts';
import { CaptionLine, CaptionText } from '../../components/Caption.tsx';
import { EmptyState } from '../../components/EmptyState.tsx';
import { Gallery } from '../../components/Gallery.tsx';
import { Notices } from '../../components/Notices.tsx';
import { Panel } from '../../components/Panel.tsx';
import { TextButton } from '../../components/TextButton.tsx';
import { formatPercent, getRecordName } from '../../format.ts';
import { ModelOffer } from '../../pretrained/ModelOffer.tsx';
import { dispatch, useRelevanceSources, workspace } from '../../store.ts';
import { useDatasetTokeniser } from '../../use-tokeniser.ts';
import { ImageCount } from '../ImageCount.tsx';
import { MatchExcerpt } from './MatchExcerpt.tsx';
import { useMeaningScores } from './use-meaning.ts';

interface Props {
  scope: Scope;
  conditions: readonly Condition[];
  /** The query has words that could be searched by meaning. The offer appears where the text cannot answer them. */
  offersMeaning: boolean;
}

function MeaningOffer({ dataset }: Pick<Scope, 'dataset'>) {
  function startIndexing() {
    workspace.addPretrainedModel(TEXT_MODEL_ID);
    // Otherwise it starts after the task in progress.
    if (!workspace.getProject().task) dispatch(workspace.indexMeaning(dataset));
  }
  const reason = 'A pretrained model can find these words in the pictures themselves.';
  return (
    <ModelOffer modelId={TEXT_MODEL_ID} imageCount={dataset.images.length} reason={reason} onReady={startIndexing} />
  );
}

export function SearchResults({ scope, offersMeaning, ...props }: Props) {
  const { dataset, attributes, getLabel, getPrediction } = scope;
  const { records } = dataset;
  const { annotations } = useRelevanceSources(dataset);
  const { conditions, scores, error, retry } = useMeaningScores(dataset, props.conditions);
  const tokeniser = useDatasetTokeniser(dataset);
  const { order, probabilities } = useMemo(
    () => searchScope(scope, annotations, conditions, scores, tokeniser),
    [scope, annotations, conditions, scores, tokeniser],
  );

  const hasText = useMemo(() => records.some(({ text }) => text), [records]);
  const isCalibrated = !scores && attributes?.result.scale === 'log-odds';
  const renderCaption = (recordIndex: number) => (
    <>
      <CaptionLine value={probabilities && isCalibrated && formatPercent(probabilities[recordIndex])}>
        {getLabel(recordIndex) ??
          (getPrediction(recordIndex) === undefined
            ? getRecordName(records[recordIndex])
            : `${getPrediction(recordIndex)}?`)}
      </CaptionLine>
      {hasText && (
        <CaptionText>
          <MatchExcerpt text={records[recordIndex].text} {...{ conditions, tokeniser }} contextLength={14} />
        </CaptionText>
      )}
    </>
  );
  const title = conditions.length === 0 ? 'All images' : probabilities ? 'Best matches first' : 'Matches';
  const help = probabilities
    ? 'Ranked by what the pictures show. To look in the descriptions instead, put text: before a word.'
    : 'Open an image to see more like it, or drop a photo here.';
  const notice = (
    <>
      Only the text was searched. {error} <TextButton onClick={retry}>Try again</TextButton>
    </>
  );
  return (
    <>
      {offersMeaning && (!hasText || order.length === 0) && <MeaningOffer dataset={dataset} />}
      <Notices notices={error === undefined ? [] : [notice]} />
      <Panel fill title={title} help={help} actions={<ImageCount count={order.length} />}>
        <Gallery
          key={JSON.stringify(conditions)}
          {...{ dataset, records, order }}
          caption={renderCaption}
          label="Search results"
          captionLines={hasText ? 3 : 1}
          empty={
            <EmptyState title="No image matches all of that">
              {scores
                ? 'No picture shows it, and no text says it. Describe it in other English words, or take a part out.'
                : 'Take a word out, or check its spelling. Words must appear whole in a description, a cell or a file name.'}
            </EmptyState>
          }
        />
      </Panel>
    </>
  );
}
