// A symmetric filter in fixed point: out[x] = sum over taps of weight (before[x] + after[x]).
import { multiplyQ15 } from '../shared/lanes';
import { allocate } from '../shared/memory';
import { BLOCK_BYTES, reflectIndex, Plane } from './plane';

/** A tap holds its weight in every lane, then the addresses of its two rows. */
const TAP_BYTES = 32;

function applyWeight(before: v128, after: v128, weight: v128): v128 {
  return multiplyQ15(i16x8.add_sat_s(before, after), weight);
}

export class Filter {
  private readonly taps: usize;

  /** Tap k reads k samples back and k + `gap` ahead: a gap of 1 gives the values halfway between samples. */
  constructor(
    readonly size: i32,
    private readonly gap: i32,
  ) {
    this.taps = allocate(size * TAP_BYTES);
  }

  /** `weight` is in Q15 fixed point. */
  setWeight(tap: i32, weight: i32): void {
    v128.store(this.taps + tap * TAP_BYTES, i16x8.splat(i16(weight)));
  }

  /** Filters the columns of `source` at row `y`. */
  filterColumns(source: Plane, y: i32, target: usize): void {
    for (let tap = 0; tap < this.size; tap++) {
      this.setTapSources(
        tap,
        source.getAddress(0, reflectIndex(y - tap, source.height)),
        source.getAddress(0, reflectIndex(y + tap + this.gap, source.height)),
      );
    }
    this.convolve(source.stride, target);
  }

  /** Filters along a line whose margins are filled. */
  filterRow(line: usize, byteCount: i32, target: usize): void {
    for (let tap = 0; tap < this.size; tap++) this.setTapSources(tap, line - tap * 2, line + (tap + this.gap) * 2);
    this.convolve(byteCount, target);
  }

  private setTapSources(tap: i32, before: usize, after: usize): void {
    store<usize>(this.taps + tap * TAP_BYTES, before, 16);
    store<usize>(this.taps + tap * TAP_BYTES, after, 20);
  }

  private convolve(byteCount: i32, target: usize): void {
    const first = this.taps;
    const end = first + this.size * TAP_BYTES;
    for (let x = 0; x < byteCount; x += BLOCK_BYTES) {
      let a = i16x8.splat(0);
      let b = a;
      let c = a;
      let d = a;
      let tap = first;
      do {
        const weight = v128.load(tap);
        const before = load<usize>(tap, 16) + x;
        const after = load<usize>(tap, 20) + x;
        a = i16x8.add(a, inline.always(applyWeight(v128.load(before), v128.load(after), weight)));
        b = i16x8.add(b, inline.always(applyWeight(v128.load(before, 16), v128.load(after, 16), weight)));
        c = i16x8.add(c, inline.always(applyWeight(v128.load(before, 32), v128.load(after, 32), weight)));
        d = i16x8.add(d, inline.always(applyWeight(v128.load(before, 48), v128.load(after, 48), weight)));
        tap += TAP_BYTES;
      } while (tap < end);
      v128.store(target + x, a);
      v128.store(target + x, b, 16);
      v128.store(target + x, c, 32);
      v128.store(target + x, d, 48);
    }
  }
}
