import { CloseButton, Group, Text, TextInput } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { IconPhotoUp, IconSearch } from '@tabler/icons-react';
import { LRUCache } from 'lru-cache';
import { useDeferredValue, useMemo } from 'react';
import type { Condition } from '../../../pipeline/explore/query.ts';
import { hasEmbeddedRun } from '../../../workspace/explore/meaning.ts';
import type { Scope } from '../../../workspace/explore/scope.ts';
import { describeQuery, formatQuery, listLearnedNames, parseQuery } from '../../../workspace/explore/search.ts';
import { FilePicker } from '../../components/FilePicker.tsx';
import { getScreenLink, navigate, useRoute } from '../../state/route.ts';
import { useProject } from '../../store.ts';
import { useDatasetTokeniser } from '../../use-tokeniser.ts';
import { ConditionChips } from './ConditionChips.tsx';
import { SearchResults } from './SearchResults.tsx';
import { SimilarSearch } from './SimilarResults.tsx';
import { useHasMeaning, useMeaningIndexing } from './use-meaning.ts';

/** The query images by their id in the address. They outlive the view, so that Back and Forward find them. */
const queryImages = new LRUCache<string, File>({ max: 50 });

function searchByPhoto(file: File): void {
  const id = `${Date.now()}`;
  queryImages.set(id, file);
  navigate('explore', { photo: id });
}

/** Typing changes the address without adding a history entry. */
function setQuery(q: string): void {
  const { params } = useRoute.getState();
  if (!params.has('like') && !params.has('photo'))
    history.replaceState(history.state, '', getScreenLink('explore', { q }));
  navigate('explore', { q });
}

export function SearchView({ scope }: { scope: Scope }) {
  const params = useRoute((route) => route.params);
  const [query, like] = [params.get('q') ?? '', params.get('like')];
  const photo = queryImages.get(params.get('photo') ?? '');

  const { dataset } = scope;
  const hasMeaning = useHasMeaning(dataset);
  const tokeniser = useDatasetTokeniser(dataset);
  const learned = useMemo(
    () => ({ ...listLearnedNames(scope), hasMeaning, tokeniser }),
    [scope, hasMeaning, tokeniser],
  );
  const conditions = useMemo(() => parseQuery(query, learned), [query, learned]);
  const deferredConditions = useDeferredValue(conditions);
  const hasWords = conditions.some(({ kind }) => kind === 'text');
  // Where a run has embedded the images already, nothing slow is started.
  const isEmbedded = useProject((project) => hasEmbeddedRun(project, dataset));
  const { isIndexing } = useMeaningIndexing(dataset, hasWords || isEmbedded);
  const setConditions = (next: readonly Condition[]) => setQuery(formatQuery(next, learned));

  // In the capture phase, before the page treats the drop as a new dataset.
  useWindowEvent(
    'drop',
    (event) => {
      const files = event.dataTransfer?.files;
      if (files?.length !== 1 || !/^image\/|\.hei[cf]$/i.test(files[0].type || files[0].name)) return;
      event.preventDefault();
      searchByPhoto(files[0]);
    },
    true,
  );

  const [term, otherTerm] = learned.attributes;
  const example = [term, learned.classes[0], otherTerm && `not ${otherTerm}`].filter(Boolean).join(' ');
  return (
    <>
      <Group gap="xs">
        <TextInput
          flex="1 1 220px"
          role="searchbox"
          aria-label="Search"
          autoComplete="off"
          placeholder={
            hasMeaning
              ? 'Describe what you are looking for, in English'
              : example
                ? `Words, attributes and classes, such as: ${example}`
                : 'Words of a description or a file name'
          }
          leftSection={<IconSearch size={17} aria-hidden />}
          rightSection={query && <CloseButton aria-label="Clear the search" onClick={() => setQuery('')} />}
          value={query}
          onChange={({ currentTarget }) => setQuery(currentTarget.value)}
        />
        <FilePicker
          label="Search by photo"
          title="Choose a photo, or drop one on this screen"
          variant="default"
          flex="none"
          leftSection={<IconPhotoUp size={17} stroke={1.7} aria-hidden />}
          onFiles={([file]) => searchByPhoto(file)}
        />
      </Group>
      {conditions.length > 0 && (
        <Text size="xs" c="dimmed" style={{ overflowWrap: 'anywhere' }}>
          Read as: {describeQuery(conditions)}
        </Text>
      )}
      {isIndexing && (
        <Text size="xs" c="dimmed" role="status">
          Only the text is searched until the pretrained model has seen every image.
        </Text>
      )}
      <ConditionChips {...{ learned, conditions }} onChange={setConditions} />
      {photo || like !== null ? (
        <SimilarSearch key={like ?? params.get('photo')} scope={scope} file={photo} recordId={like ?? undefined} />
      ) : (
        <SearchResults
          scope={scope}
          conditions={deferredConditions}
          offersMeaning={hasWords && !hasMeaning && !isIndexing}
        />
      )}
    </>
  );
}
