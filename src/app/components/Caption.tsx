import type { ReactNode } from 'react';
import classes from './Caption.module.css';

/** A tile's first line: a name on the left, and `value` on the right. */
export function CaptionLine({ children, value }: { children: ReactNode; value?: ReactNode }) {
  return (
    <div className={classes.line}>
      <span>{children}</span> <span>{value}</span>
    </div>
  );
}

export function CaptionText({ children }: { children: ReactNode }) {
  return <div className={classes.text}>{children}</div>;
}
