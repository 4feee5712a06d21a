import { Button, TagsInput } from '@mantine/core';
import { useMemo, useState } from 'react';
import { TERMS_COLUMN } from '../../dataset/annotations.ts';
import { getOutputKeys, type JobRun } from '../../pipeline/run.ts';
import { findWeakPositives } from '../../workspace/metrics/rankings.ts';
import { getSynonyms, withSynonyms } from '../../workspace/terms.ts';
import { Panel } from '../components/Panel.tsx';
import { TextButton } from '../components/TextButton.tsx';
import { formatCount } from '../format.ts';
import { openDetail } from '../state/dialogs.ts';
import { dispatch, workspace } from '../store.ts';

/** The records that an output was learned from, and the other words that count as its value. */
export function WeakLabelPanel({ run, output }: { run: JobRun<'attributes'>; output: number }) {
  const { dataset, records, model, applied } = run;
  const { recipe } = model;
  const order = useMemo(() => findWeakPositives(run, output), [run, output]);
  const [editedSynonyms, setEditedSynonyms] = useState<string[]>();
  if (recipe.job !== 'attributes' || applied) return null;

  const { column, value } = getOutputKeys(model)[output];
  const usesSynonyms = recipe.labels.mining === 'aware';
  const source =
    column === TERMS_COLUMN
      ? `whose text says “${value}”${usesSynonyms ? ' or one of these synonyms.' : ' and no other term.'}`
      : `that your table gives as “${value}” in “${column}”, or whose text says so.`;
  const help = (
    <>
      Learned from{' '}
      <TextButton onClick={() => order.length > 0 && openDetail({ dataset, records, order })}>
        {formatCount(order.length, 'image')}
      </TextButton>{' '}
      {source}
    </>
  );
  return (
    <Panel title={column === TERMS_COLUMN ? 'From the descriptions' : 'From your table'} help={help}>
      {usesSynonyms && (
        <TagsInput
          size="xs"
          aria-label={`Synonyms of ${value}`}
          placeholder="Add a synonym"
          value={editedSynonyms ?? getSynonyms(recipe, value)}
          onChange={setEditedSynonyms}
        />
      )}
      {editedSynonyms && (
        <Button
          size="xs"
          variant="light"
          onClick={() => dispatch(workspace.runRecipe(withSynonyms(recipe, value, editedSynonyms)))}
        >
          Learn with these synonyms
        </Button>
      )}
    </Panel>
  );
}
