import { Button, CloseButton, TextInput } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import { useDeferredValue, useMemo, useState } from 'react';
import { getLabel } from '../../dataset/annotations.ts';
import type { Dataset } from '../../dataset/dataset.ts';
import { type Facet, filterRecords } from '../../workspace/facets.ts';
import { CaptionLine, CaptionText } from '../components/Caption.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { Gallery } from '../components/Gallery.tsx';
import { Panel } from '../components/Panel.tsx';
import { formatCount, getRecordName } from '../format.ts';
import { useLabelEdits } from '../store.ts';
import { useDatasetTokeniser } from '../use-tokeniser.ts';

interface Props {
  dataset: Dataset;
  facets: readonly Facet[];
  /** What a tile is called. */
  noun: string;
  onClear: () => void;
}

export function DataGallery({ dataset, facets, noun, onClear }: Props) {
  const { records } = dataset;
  const labels = useLabelEdits(dataset);
  const [input, setInput] = useState('');
  const query = useDeferredValue(input);
  const tokeniser = useDatasetTokeniser(input ? dataset : undefined);
  const order = useMemo(
    () => filterRecords(records, labels, facets, query, tokeniser),
    [records, labels, facets, query, tokeniser],
  );
  const hasText = useMemo(() => records.some(({ text }) => text), [records]);
  const names = facets.map(({ name }) => name);
  const showAllButton = (
    <Button
      variant="subtle"
      size="compact-sm"
      onClick={() => {
        setInput('');
        onClear();
      }}
    >
      Show all images
    </Button>
  );
  const search = (
    <TextInput
      size="xs"
      flex="0 1 230px"
      role="searchbox"
      aria-label="Search the images"
      placeholder="Search text, labels and names"
      value={input}
      onChange={(event) => setInput(event.currentTarget.value)}
      leftSection={<IconSearch size={14} aria-hidden />}
      rightSection={input && <CloseButton size="sm" aria-label="Clear the search" onClick={() => setInput('')} />}
    />
  );
  return (
    <Panel
      fill
      title={<span aria-live="polite">{[...names, formatCount(order.length, noun)].join(' · ')}</span>}
      actions={
        <>
          {facets.length > 0 && order.length > 0 && showAllButton}
          {search}
        </>
      }
    >
      <Gallery
        key={[query, ...names].join('\n')}
        {...{ dataset, records, order }}
        label="Images"
        captionLines={hasText ? 3 : 1}
        caption={(index) => (
          <>
            <CaptionLine>{getLabel(records[index], labels) ?? getRecordName(records[index])}</CaptionLine>
            {hasText && <CaptionText>{records[index].text}</CaptionText>}
          </>
        )}
        empty={
          <EmptyState title="No image fits" actions={showAllButton}>
            Try fewer words, or let go of a filter.
          </EmptyState>
        }
      />
    </Panel>
  );
}
