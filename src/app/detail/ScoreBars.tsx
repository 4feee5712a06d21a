import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { rankByScore } from '../../evaluate/ranking.ts';
import { sigmoid } from '../../math/arrays.ts';
import { getRow } from '../../math/matrix.ts';
import type { AttributeResult, CategoryResult } from '../../pipeline/run.ts';
import { NOVEL_CLASS_NAME } from '../../workspace/metrics/categories.ts';
import { formatScore } from '../format.ts';
import classes from './detail.module.css';

interface Props {
  names: readonly string[];
  result: CategoryResult | AttributeResult;
  row: number;
  renderActions?: (output: number) => ReactNode;
}

const MAX_BAR_COUNTS = { categories: 5, attributes: 12 };

/** The highest scores of one row. */
export function ScoreBars({ names, result, row, renderActions }: Props) {
  const scores = getRow(result.scores, row);
  return (
    <>
      {result.job === 'categories' && result.isNovel?.[row] === 1 && (
        <Text size="sm" mb={6}>
          <strong>{NOVEL_CLASS_NAME}.</strong> It is unlike any training image. These are only the nearest classes.
        </Text>
      )}
      <ul className={classes.scores}>
        {rankByScore(scores)
          .slice(0, MAX_BAR_COUNTS[result.job])
          .map((output) => (
            <li key={output}>
              <span>{names[output]}</span>
              <span className={classes.track}>
                <span style={{ width: `${100 * sigmoid(scores[output])}%` }} />
              </span>
              <span>{formatScore(scores[output], result.scale)}</span>
              {renderActions?.(output)}
            </li>
          ))}
      </ul>
    </>
  );
}
