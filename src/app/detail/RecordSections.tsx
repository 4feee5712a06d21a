// What the user's files say about a record.
import { Text } from '@mantine/core';
import { Fragment } from 'react';
import type { Dataset } from '../../dataset/dataset.ts';
import type { DataRecord } from '../../dataset/record.ts';
import type { Run } from '../../pipeline/run.ts';
import { findMentions } from '../../text/mining.ts';
import { Highlighted } from '../components/Highlighted.tsx';
import { useModelTokeniser } from '../use-tokeniser.ts';
import classes from './detail.module.css';
import { Section } from './Section.tsx';

const MAX_TEXT_LENGTH = 10_000;
const MAX_CELL_LENGTH = 200;

const truncate = (text: string, maxLength: number) => (text.length > maxLength ? `${text.slice(0, maxLength)}…` : text);

export function Description({ text, runs }: { text?: string; runs: readonly Run[] }) {
  const tokeniser = useModelTokeniser(runs.find(({ model }) => model.tokeniser)?.model);
  if (!text) return null;
  const truncated = truncate(text, MAX_TEXT_LENGTH);
  const mentions = runs.flatMap(({ model: { recipe, targets } }) =>
    recipe.job === 'attributes'
      ? findMentions(truncated, [...new Set(targets.flatMap(({ values }) => values))], recipe.labels, tokeniser)
      : [],
  );
  return (
    <Section
      title="Description"
      note={mentions.some(({ role }) => role !== 'whole') && 'Dotted words were set aside as not about the whole'}
    >
      <Text size="sm">
        <Highlighted text={truncated} mentions={mentions} />
      </Text>
    </Section>
  );
}

/** Only for a table: without one, a record's single cell is its label. */
export function Cells({ dataset: { table, columns }, record: { cells } }: { dataset: Dataset; record: DataRecord }) {
  if (!table?.columns.image || !cells.some(Boolean)) return null;
  return (
    <Section title="Cells">
      <dl className={classes.cells}>
        {columns.map(({ name }, column) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{truncate(cells[column] || '–', MAX_CELL_LENGTH)}</dd>
          </Fragment>
        ))}
      </dl>
    </Section>
  );
}
