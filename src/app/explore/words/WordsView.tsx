import { Group, NativeSelect, SegmentedControl } from '@mantine/core';
import { useMemo } from 'react';
import { argMax } from '../../../math/arrays.ts';
import type { Run } from '../../../pipeline/run.ts';
import type { Scope } from '../../../workspace/explore/scope.ts';
import { listVocabularies, sampleGroups, type Vocabulary } from '../../../workspace/explore/words.ts';
import { EmptyState } from '../../components/EmptyState.tsx';
import { Panel } from '../../components/Panel.tsx';
import { formatCount, formatInteger } from '../../format.ts';
import { setParams, useRoute } from '../../state/route.ts';
import { workspace } from '../../store.ts';
import { useAsyncValue } from '../../use-async-value.ts';
import classes from '../explore.module.css';
import { Pending } from '../Pending.tsx';
import { WithNeighbours } from '../WithNeighbours.tsx';
import { AllWords, DiscriminativeWords } from './WordLists.tsx';
import { WordPatches } from './WordPatches.tsx';

const TITLES = new Map([
  ['dense-sift', 'Dense SIFT'],
  ['keypoint-sift', 'Keypoint SIFT'],
  ['colour-patches', 'Colour patches'],
]);

/** If the selected models have no visual words, those of the neighbour run are shown. */
export function WordsView({ scope: { dataset, categories, attributes } }: { scope: Scope }) {
  const runs = [categories, attributes].filter((run) => run !== undefined);
  const vocabularies = runs.flatMap(listVocabularies);
  if (vocabularies.length > 0) return <Words {...{ vocabularies, runs }} />;
  return (
    <WithNeighbours dataset={dataset}>
      {(run) =>
        listVocabularies(run).length > 0 ? (
          <Words vocabularies={listVocabularies(run)} runs={runs.length > 0 ? runs : [run]} />
        ) : (
          <EmptyState title="This recipe has no visual words">
            Add SIFT or colour patches to its features in the settings, and run it again.
          </EmptyState>
        )
      }
    </WithNeighbours>
  );
}

interface Props {
  vocabularies: readonly Vocabulary[];
  /** The runs whose classes or terms can be compared. */
  runs: readonly Run[];
}

function Words({ vocabularies, runs }: Props) {
  const params = useRoute((route) => route.params);
  const selectedIndex = Number(params.get('vocabulary'));
  const selected = vocabularies[selectedIndex] ?? vocabularies[0];
  const run = runs.find(({ result }) => result.job === params.get('by')) ?? runs[0];
  const sample = useMemo(() => sampleGroups(run, 'images'), [run]);
  const textWords = useAsyncValue(['text words', run.id], () => workspace.rankTextWords(run), { isCached: true });
  const visualWords = useAsyncValue(
    ['visual words', run.id, selected.key],
    (options) => workspace.collectVisualWords(run, selected, options),
    { isCached: true },
  );

  const tabs = [
    ...runs.flatMap(({ result }) => {
      if (result.job === run.result.job && sample.names.length < (result.job === 'attributes' ? 1 : 2)) return [];
      return { value: result.job, label: result.job === 'attributes' ? 'By attribute' : 'By class' };
    }),
    { value: 'all', label: 'All words' },
  ];
  const tab = (tabs.find(({ value }) => value === params.get('by')) ?? tabs[0]).value;
  const tools = (
    <Group gap={6}>
      {vocabularies.length > 1 && (
        <NativeSelect
          size="xs"
          aria-label="Vocabulary"
          data={vocabularies.map(({ extractor: { settings, state } }, index) => ({
            value: `${index}`,
            label: `${TITLES.get(settings.kind) ?? settings.kind}, ${formatInteger(state.words.rows)} words`,
          }))}
          value={`${selectedIndex}`}
          onChange={({ currentTarget }) => setParams({ vocabulary: currentTarget.value, word: undefined })}
        />
      )}
      {tabs.length > 1 && (
        <SegmentedControl
          size="xs"
          aria-label="Words shown"
          data={tabs}
          value={tab}
          transitionDuration={0}
          onChange={(by) => setParams({ by })}
        />
      )}
    </Group>
  );

  const vocabulary = visualWords.value && { ...visualWords.value, ...sample, dataset: run.dataset };
  const requestedWord = Number(params.get('word') ?? NaN);
  const selectedWord = vocabulary?.words[requestedWord]
    ? requestedWord
    : (vocabulary?.discriminative.at(0)?.at(0)?.word ??
      argMax(vocabulary?.words.map(({ frequency }) => frequency) ?? []));
  return (
    <div className={classes.split}>
      <Panel
        fill
        title={tab === 'all' ? 'The commonest words first' : 'The most telling words'}
        help={`From a sample of ${formatCount(sample.records.length, 'image')}. ${tab === 'all' ? 'A figure is the word’s share of the patches.' : '×2 means twice as common there as elsewhere.'}`}
        actions={tools}
      >
        {!vocabulary && <Pending fill request={visualWords} activity="Gathering patches" />}
        {vocabulary && tab === 'all' && <AllWords key={selected.key} {...{ vocabulary, selectedWord }} />}
        {vocabulary && tab !== 'all' && (
          <DiscriminativeWords key={tab} {...{ vocabulary, selectedWord }} textWords={textWords.value} />
        )}
      </Panel>
      {vocabulary ? (
        <WordPatches {...{ vocabulary, selectedWord }} />
      ) : (
        <Panel fill>
          <EmptyState title="A word’s patches">
            Choose a visual word to see the pieces of the images that it stands for.
          </EmptyState>
        </Panel>
      )}
    </div>
  );
}
