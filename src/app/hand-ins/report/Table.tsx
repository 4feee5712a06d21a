import type { ReactNode } from 'react';

interface Props {
  caption?: string;
  columns?: readonly ReactNode[];
  /** Each row's first cell names it. */
  rows: readonly (readonly ReactNode[])[];
  chosen?: readonly [row: number, column: number];
  className?: string;
}

export function Table({ caption, columns, rows, chosen, className }: Props) {
  // In a narrow window it scrolls, so the keyboard must reach it.
  return (
    <table className={className} tabIndex={0}>
      {caption && <caption>{caption}</caption>}
      {columns && (
        <thead>
          <tr>
            {columns.map((name, column) => (
              <th key={column} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
      )}
      <tbody>
        {rows.map(([name, ...cells], row) => (
          <tr key={row}>
            <th scope="row">{name}</th>
            {cells.map((cell, column) => (
              <td key={column} className={chosen?.[0] === row && chosen[1] === column ? 'chosen' : undefined}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
