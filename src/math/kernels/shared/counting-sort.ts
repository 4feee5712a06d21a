import { allocateZeros } from './memory';

/**
 * Writes `count` 32-bit `values` to `sorted`, in the stable order of their `keys`. Returns `keyCount` + 1 integers: the
 * position in `sorted` at which each key starts, and then `count`.
 */
export function sortByKey(keys: usize, values: usize, count: i32, keyCount: i32, sorted: usize): usize {
  const starts = allocateZeros((keyCount + 2) * 4);
  for (let offset = 0; offset < count * 4; offset += 4) {
    const counter = starts + load<i32>(keys + offset) * 4;
    store<i32>(counter, load<i32>(counter, 8) + 1, 8);
  }
  for (let counter = starts; counter < starts + keyCount * 4; counter += 4)
    store<i32>(counter, load<i32>(counter, 8) + load<i32>(counter, 4), 8);
  for (let offset = 0; offset < count * 4; offset += 4) {
    const counter = starts + load<i32>(keys + offset) * 4;
    const position = load<i32>(counter, 4);
    store<i32>(sorted + position * 4, load<i32>(values + offset));
    store<i32>(counter, position + 1, 4);
  }
  return starts;
}
