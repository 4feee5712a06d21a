import { Button, Stack, Text } from '@mantine/core';
import { useMemo, useState } from 'react';
import { getLabel } from '../../../dataset/annotations.ts';
import { getFileName } from '../../../dataset/paths.ts';
import { findRecordIndex } from '../../../dataset/record.ts';
import type { Run } from '../../../pipeline/run.ts';
import { getNeighbourRun } from '../../../workspace/explore/neighbours.ts';
import type { Scope } from '../../../workspace/explore/scope.ts';
import { findShortlistRun, getStoredNeighbours } from '../../../workspace/explore/similar-images.ts';
import { CaptionLine } from '../../components/Caption.tsx';
import { EmptyState } from '../../components/EmptyState.tsx';
import { Gallery } from '../../components/Gallery.tsx';
import { Panel } from '../../components/Panel.tsx';
import { formatDecimal, getRecordName } from '../../format.ts';
import { Thumbnail } from '../../images/Thumbnail.tsx';
import { navigate } from '../../state/route.ts';
import { useLabelEdits, useProject, workspace } from '../../store.ts';
import { useAsyncValue } from '../../use-async-value.ts';
import classes from '../explore.module.css';
import { Pending } from '../Pending.tsx';
import { WithNeighbours } from '../WithNeighbours.tsx';

const HELP = 'The nearest first, by detail and colour. A similarity of 1 is identical.';
const IS_CACHED = { isCached: true };

const BACK_BUTTON = (
  <Button size="xs" variant="default" onClick={() => navigate('explore')}>
    Back to all images
  </Button>
);

/** Either a record of the collection, or a photo from outside it. */
interface Example {
  recordId?: string;
  file?: File;
}

/** Only if no run has vectors for the example is the whole collection compared first. */
export function SimilarSearch({ scope, ...example }: Example & { scope: Scope }) {
  const neighbourRun = useProject((project) => getNeighbourRun(project, scope.dataset));
  const shortlistRun = findShortlistRun(scope, example.recordId);
  const renderResults = (run: Run) => <SimilarResults key={run.id} run={run} {...example} />;
  if (shortlistRun && !neighbourRun) return renderResults(shortlistRun);
  return <WithNeighbours dataset={scope.dataset}>{renderResults}</WithNeighbours>;
}

function SimilarResults({ run, recordId, file }: Example & { run: Run }) {
  const { dataset, records, recordIndices } = run;
  const labels = useLabelEdits(dataset);
  const row = recordId === undefined ? -1 : findRecordIndex(records, recordId);
  const stored = useMemo(() => (row < 0 ? undefined : getStoredNeighbours(run, row)), [run, row]);
  const [isMoreRequested, setIsMoreRequested] = useState(false);

  const photo = useAsyncValue(file && ['photo', file], () => workspace.readPhoto(file!), IS_CACHED);
  const like = row < 0 ? photo.value : row;
  const shortlist = useAsyncValue(
    like !== undefined && (isMoreRequested || !stored) ? ['shortlist', run.id, like] : undefined,
    (options) => workspace.findShortlist(run, like!, options),
    IS_CACHED,
  );
  const reranked = useAsyncValue(
    shortlist.value && ['reranked', shortlist.value],
    (options) => workspace.rerankShortlist(run, like!, shortlist.value!.order, options),
    IS_CACHED,
  );

  if (!file && row < 0) {
    return (
      <EmptyState title={`${getFileName(recordId ?? '')} cannot be compared`} actions={BACK_BUTTON}>
        It could not be read, or it is not in this data set. Pick another image.
      </EmptyState>
    );
  }
  const matches = reranked.value ?? stored ?? shortlist.value;
  const request = shortlist.value ? reranked : like === undefined ? photo : shortlist;
  const isPending = !reranked.value && (isMoreRequested || !stored);
  const files = file ? photo.value?.files : dataset.files;
  const path = file ? (photo.value?.images[0] ?? file.name) : records[row].images[0];
  return (
    <div className={classes.example}>
      <Panel title="Your example">
        <span className={classes.frame}>
          {files && <Thumbnail {...{ files, path }} size={640} alt="Your example" />}
        </span>
        <Stack gap="xs">
          <Text size="xs" c="dimmed" truncate>
            {getFileName(path)}
          </Text>
          {stored && !isMoreRequested && stored.order.length < records.length - 1 && (
            <Button size="xs" variant="light" onClick={() => setIsMoreRequested(true)}>
              Show more
            </Button>
          )}
          {BACK_BUTTON}
          {matches && isPending && (
            <Pending request={{ ...request, progress: undefined }} activity="Comparing more closely" />
          )}
        </Stack>
      </Panel>
      <Panel fill title="More like this" help={HELP}>
        {matches ? (
          <Gallery
            {...{ dataset, records }}
            order={matches.order}
            label="Similar images"
            busy={isPending && request.error === undefined}
            tileSize={136}
            caption={(matchRow, position) => (
              <CaptionLine value={formatDecimal(matches.similarities[position])}>
                {getLabel(dataset.records[recordIndices[matchRow]], labels) ?? getRecordName(records[matchRow])}
              </CaptionLine>
            )}
            empty={<EmptyState title="There is no other image">Add more images to compare with.</EmptyState>}
          />
        ) : (
          <Pending fill request={request} activity="Comparing" />
        )}
      </Panel>
    </div>
  );
}
