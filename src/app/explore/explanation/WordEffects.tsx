import { SimpleGrid, Text } from '@mantine/core';
import { rankByScore } from '../../../evaluate/ranking.ts';
import { formatDecimal } from '../../format.ts';
import classes from './explanation.module.css';

const MAX_WORDS = 5;
/** Smaller effects would be shown as 0.00. */
const MIN_EFFECT = 0.005;

export function WordEffects({ words, effects }: { words: readonly string[]; effects: Float32Array }) {
  if (words.length === 0) return null;
  const maxEffect = Math.max(...effects.map(Math.abs));
  const renderList = (sign: number, title: string) => {
    const signed = effects.map((effect) => sign * effect);
    const listed = rankByScore(signed).filter((word, rank) => rank < MAX_WORDS && signed[word] >= MIN_EFFECT);
    return (
      <div>
        <Text size="xs" c="dimmed" fw={600} mb={3}>
          {title}
        </Text>
        <ul aria-label={title} className={classes.words} data-for={sign > 0 || undefined}>
          {listed.map((word) => (
            <li key={word} style={{ backgroundSize: `${(100 * signed[word]) / maxEffect}% 100%` }}>
              <span>{words[word]}</span>{' '}
              <span title="How far the word moves the score">{`${sign > 0 ? '+' : '−'}${formatDecimal(signed[word])}`}</span>
            </li>
          ))}
          {listed.length === 0 && <li>None</li>}
        </ul>
      </div>
    );
  };
  return (
    <SimpleGrid cols={2} spacing="sm">
      {renderList(1, 'Words for')}
      {renderList(-1, 'Words against')}
    </SimpleGrid>
  );
}
