import { areElementsIdentical } from './arrays.ts';
import type { Row } from './vectors.ts';

/**
 * Holds values that depend only on a list of rows, compared by identity. An entry is keyed by its first row, so it lives
 * as long as the cached features that hold the rows.
 */
export function createRowCache<Value>() {
  const entries = new WeakMap<Row, { readonly rows: readonly Row[]; readonly value: Value }>();

  function get(rows: readonly Row[]): Value | undefined {
    const entry = entries.get(rows[0]);
    return entry && areElementsIdentical(entry.rows, rows) ? entry.value : undefined;
  }

  function set(rows: readonly Row[], value: Value): Value {
    if (rows.length > 0) entries.set(rows[0], { rows, value });
    return value;
  }

  return { get, set, getOrCompute: (rows: readonly Row[], compute: () => Value) => get(rows) ?? set(rows, compute()) };
}
