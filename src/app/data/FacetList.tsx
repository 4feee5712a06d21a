import { Text } from '@mantine/core';
import { useState } from 'react';
import type { Facet } from '../../workspace/facets.ts';
import { TextButton } from '../components/TextButton.tsx';
import { formatInteger } from '../format.ts';
import classes from './data.module.css';

interface Props {
  facets: readonly Facet[];
  selected?: Facet;
  onSelect: (id?: string) => void;
  /** The count that fills a bar. By default, the largest facet. */
  total?: number;
}

const INITIAL_COUNT = 16;

/** Counts as bars. Pressing one filters the gallery, and pressing it again clears the filter. */
export function FacetList({ facets, selected, onSelect, total }: Props) {
  const [isExpanded, setIsExpanded] = useState(false);
  const maxCount = total ?? facets.reduce((max, { members }) => Math.max(max, members.length), 1);
  const shown = facets.filter((facet, index) => isExpanded || index < INITIAL_COUNT || facet === selected);
  return (
    <div className={classes.facets}>
      {shown.map((facet) => (
        <button
          key={facet.id}
          aria-pressed={facet === selected}
          onClick={() => onSelect(facet === selected ? undefined : facet.id)}
        >
          <span title={facet.name}>{facet.name}</span>
          <span className={classes.bar}>
            <span style={{ width: `${(100 * facet.members.length) / maxCount}%` }} />
          </span>{' '}
          <span>{formatInteger(facet.members.length)}</span>
        </button>
      ))}
      {facets.length > INITIAL_COUNT && (
        <Text size="xs" mt={4} ml={8}>
          <TextButton onClick={() => setIsExpanded(!isExpanded)}>
            {isExpanded ? 'Show fewer' : `Show all ${formatInteger(facets.length)}`}
          </TextButton>
        </Text>
      )}
    </div>
  );
}
