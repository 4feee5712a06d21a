// The two lists of visual words: by the class or term that they discriminate, and by frequency.
import { Group, Pagination, Text, Title } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { rankByScore } from '../../../evaluate/ranking.ts';
import { range } from '../../../math/arrays.ts';
import type { DiscriminativeWord } from '../../../pipeline/explore/discriminative-words.ts';
import { formatDecimal, formatPercent } from '../../format.ts';
import { navigate } from '../../state/route.ts';
import explore from '../explore.module.css';
import classes from './words.module.css';
import { type WordProps, WordTile } from './WordTile.tsx';

const VISUAL_WORDS_PER_GROUP = 8;
const TEXT_WORDS_PER_GROUP = 12;
const GROUPS_PER_PAGE = 5;
const WORDS_PER_PAGE = 40;

export function formatFrequencyRatio({ inside, outside }: DiscriminativeWord): string {
  return inside > 99 * outside ? '×99+' : `×${formatDecimal(inside / outside, inside < 10 * outside ? 1 : 0)}`;
}

interface PagedProps {
  indices: readonly number[];
  pageSize: number;
  children: (page: readonly number[]) => ReactNode;
}

/** One page at a time, because every word loads nine images. */
function Paged({ indices, pageSize, children }: PagedProps) {
  const [page, setPage] = useState(1);
  return (
    <>
      <div key={page} className={explore.scroller}>
        {children(indices.slice((page - 1) * pageSize, page * pageSize))}
      </div>
      <Pagination
        size="sm"
        mx="auto"
        hideWithOnePage
        withControls={false}
        total={Math.ceil(indices.length / pageSize)}
        value={page}
        getItemProps={(number) => ({ 'aria-label': `Page ${number}` })}
        onChange={setPage}
      />
    </>
  );
}

export function AllWords(props: WordProps) {
  const frequencies = props.vocabulary.words.map(({ frequency }) => frequency);
  return (
    <Paged indices={rankByScore(frequencies)} pageSize={WORDS_PER_PAGE}>
      {(words) => (
        <div className={classes.words}>
          {words.map((word) => (
            <WordTile key={word} {...props} word={word} value={formatPercent(frequencies[word], 1)} />
          ))}
        </div>
      )}
    </Paged>
  );
}

export function DiscriminativeWords({
  textWords,
  ...props
}: WordProps & { textWords?: readonly DiscriminativeWord<string>[][] }) {
  const { names, discriminative } = props.vocabulary;
  const renderGroup = (group: number) => (
    <li key={group}>
      <Title order={3} fz="md" mb={8}>
        {names[group]}
      </Title>
      <div className={classes.words}>
        {discriminative[group].slice(0, VISUAL_WORDS_PER_GROUP).map((entry) => (
          <WordTile key={entry.word} {...props} word={entry.word} value={formatFrequencyRatio(entry)} />
        ))}
      </div>
      {discriminative[group].length === 0 && (
        <Text size="xs" c="dimmed">
          No visual word sets it apart. Give it more examples.
        </Text>
      )}
      <Group gap={5} mt={8}>
        {textWords?.[group].slice(0, TEXT_WORDS_PER_GROUP).map(({ word, inside, outside }) => (
          <button
            key={word}
            className={explore.chip}
            title={`In ${formatPercent(inside)} of these descriptions and ${formatPercent(outside)} of the others. Search for it.`}
            onClick={() => navigate('explore', { q: `text:${word}` })}
          >
            {word}{' '}
            <small>
              {formatPercent(inside)} vs {formatPercent(outside)}
            </small>
          </button>
        ))}
      </Group>
    </li>
  );
  return (
    <Paged indices={range(names.length)} pageSize={GROUPS_PER_PAGE}>
      {(groups) => <ul className={explore.rows}>{groups.map(renderGroup)}</ul>}
    </Paged>
  );
}
