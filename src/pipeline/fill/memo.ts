// Intermediate results that survive from one training of a sheet to the next, so that a correction redoes little.
import { LRUCache } from 'lru-cache';
import { areElementsIdentical } from '../../math/arrays.ts';

const BASE_BYTE_SIZE = 100e6;
/** Enough for the parsed text of the column that is being corrected. */
const RECORD_BYTE_SIZE = 1200;

export type Memo = LRUCache<string, { readonly inputs: readonly unknown[]; readonly value: object }>;

export function createMemo(recordCount = 0): Memo {
  return new LRUCache({ maxSize: BASE_BYTE_SIZE + RECORD_BYTE_SIZE * recordCount });
}

interface MemoRequest<Value> {
  readonly key: string;
  /** All that the value depends on, compared with `===`. */
  readonly inputs: readonly unknown[];
  /** `previous` is the value under `key` for other inputs. */
  readonly compute: (previous?: Value) => Value;
  readonly getByteSize: (value: Value) => number;
}

export function getMemoised<Value extends object>(
  memo: Memo,
  { key, inputs, compute, getByteSize }: MemoRequest<Value>,
): Value {
  const entry = memo.get(key) as { inputs: readonly unknown[]; value: Value } | undefined;
  if (entry && areElementsIdentical(entry.inputs, inputs)) return entry.value;
  const value = compute(entry?.value);
  memo.set(key, { inputs, value }, { size: getByteSize(value) + 8 * inputs.length + 1 });
  return value;
}
