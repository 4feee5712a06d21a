import type { ReactNode } from 'react';
import classes from './Stat.module.css';

interface Props {
  label: string;
  value: string;
  /** What the value means, in a line or two. */
  children: ReactNode;
  graphic?: ReactNode;
  pressed?: boolean;
  /** Has space for `graphic`. */
  wide?: boolean;
  onClick?: () => void;
}

/** A headline metric. Like every number, it opens the images behind it. */
export function Stat({ label, value, children, graphic, pressed, wide, onClick }: Props) {
  return (
    <button
      className={classes.stat}
      data-wide={wide || undefined}
      disabled={!onClick}
      aria-pressed={pressed}
      onClick={onClick}
    >
      <span>
        <span className={classes.label}>{label}</span> <strong>{value}</strong> <small>{children}</small>
      </span>
      {graphic}
    </button>
  );
}

export function Stats({ children }: { children: ReactNode }) {
  return <div className={classes.stats}>{children}</div>;
}
