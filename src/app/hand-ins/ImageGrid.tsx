// Images with captions, for the saved pages.
import type { ReactNode } from 'react';
import { getRow } from '../../math/matrix.ts';
import type { ScoredRun } from '../../pipeline/run.ts';
import { findTrainedRows, type Ranking } from '../../workspace/metrics/rankings.ts';
import { formatScore } from '../format.ts';

interface Props {
  run: ScoredRun;
  rows: readonly number[];
  /** Returns nothing for an image that could not be read. */
  getImageUrl: (path: string) => string | undefined;
  renderCaption: (row: number, position: number) => ReactNode;
}

export function ImageGrid({ run: { records }, rows, getImageUrl, renderCaption }: Props) {
  return (
    <div className="images">
      {rows.map((row, position) => (
        <figure key={row} title={records[row].text}>
          {/* The priority keeps React from adding a preload link, which would hold a second copy of a data URL. */}
          <img src={getImageUrl(records[row].images[0])} alt={records[row].images[0]} fetchPriority="low" />
          <figcaption>{renderCaption(row, position)}</figcaption>
        </figure>
      ))}
    </div>
  );
}

const trainedRowsByRanking = new WeakMap<Ranking, Set<number>>();

function isTrainedRow(run: ScoredRun, ranking: Ranking, row: number): boolean {
  const rows = trainedRowsByRanking.get(ranking) ?? findTrainedRows(run, ranking.output);
  trainedRowsByRanking.set(ranking, rows);
  return rows.has(row);
}

export function RankCaption({ run, ranking, position }: { run: ScoredRun; ranking: Ranking; position: number }) {
  const row = ranking.order[position];
  const isRelevant = ranking.isRelevant(row);
  const word = isRelevant ? 'right' : 'wrong';
  return (
    <div>
      <strong>#{position + 1}</strong> {formatScore(getRow(run.result.scores, row)[ranking.output], run.result.scale)}{' '}
      {isRelevant !== undefined && <strong className={word}>{word}</strong>}
      {isTrainedRow(run, ranking, row) && ' (trained on)'}
    </div>
  );
}
