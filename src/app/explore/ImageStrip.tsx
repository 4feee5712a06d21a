import type { ReactNode } from 'react';
import { getRecordName } from '../format.ts';
import { Thumbnail } from '../images/Thumbnail.tsx';
import { type RecordList, openDetail } from '../state/dialogs.ts';
import { useExclusions } from '../store.ts';
import classes from './explore.module.css';

interface Props extends RecordList {
  renderCaption: (recordIndex: number, position: number) => ReactNode;
  /** The rest are reached from the detail panel. */
  maxCount?: number;
}

/** A few images in a row, each of which opens the detail panel. */
export function ImageStrip({ renderCaption, maxCount, ...list }: Props) {
  const { dataset, records, order } = list;
  const exclusions = useExclusions(dataset);
  return (
    <div className={classes.strip}>
      {order.slice(0, maxCount).map((recordIndex, position) => (
        <button key={recordIndex} title={records[recordIndex].images[0]} onClick={() => openDetail(list, position)}>
          <span
            className={classes.frame}
            style={{ opacity: exclusions.has(records[recordIndex].id) ? 0.4 : undefined }}
          >
            <Thumbnail
              files={dataset.files}
              path={records[recordIndex].images[0]}
              alt={getRecordName(records[recordIndex])}
            />
          </span>
          {renderCaption(recordIndex, position)}
        </button>
      ))}
    </div>
  );
}
