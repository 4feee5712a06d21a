import { Text } from '@mantine/core';
import type { FillResult } from '../../pipeline/fill/result.ts';
import { isNovelCell, listCandidates } from '../../workspace/fill/cells.ts';
import { formatPercent } from '../format.ts';
import { Section } from './Section.tsx';

/** Each filled column's likeliest values for one record. */
export function FillSection({ result, recordIndex }: { result: FillResult; recordIndex: number }) {
  return (
    <Section title="Likeliest values">
      {result.columns.map((column) => {
        const candidates = listCandidates(column, recordIndex).map(
          ({ value, confidence }) => `${value} ${formatPercent(Math.min(confidence, 0.99))}`,
        );
        return (
          <Text key={column.column} size="sm">
            <strong>{column.column}:</strong>{' '}
            {isNovelCell(column, recordIndex) ? 'none of these' : candidates.join(', ') || 'not learnt'}
          </Text>
        );
      })}
    </Section>
  );
}
