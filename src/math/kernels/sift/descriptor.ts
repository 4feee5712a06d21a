// Pools the gradients of a keypoint's rotated patch into its descriptor (Lowe 2004, section 6).
//
// The plane is so smooth that one sample in four is enough: every second row and column, in a staggered grid.
import { roundLanes } from '../shared/lanes';
import { addGradients, clearCells, SLOTS_PER_SQUARE, SQUARES_PER_SIDE, storeCells } from './descriptor-histogram';
import { computeOrientation, fillGaussianWindow, computeMagnitude } from './gradient';
import { Frame } from './orientation';

/** A cell's width, in scales. */
export const CELL_WIDTH: f32 = 3;
/** Gradients are pooled up to this distance from the centre, along either axis of the patch. */
const RADIUS_IN_CELLS: f32 = 2.5;

/** Loads the differences at every second sample. */
function loadDifferences(after: usize, before: usize): v128 {
  return f32x4.convert_i32x4_s(i32x4.shr_s(i32x4.shl(i16x8.sub(v128.load(after), v128.load(before)), 16), 16));
}

/** Returns the coordinates of four samples of a row along one axis of the patch, in [0, 5). */
function computeSquareCoordinates(xs: v128, slope: f32, shift: f32): v128 {
  const coordinates = f32x4.add(f32x4.mul(xs, f32x4.splat(slope)), f32x4.splat(shift + RADIUS_IN_CELLS));
  return f32x4.pmin(f32x4.pmax(coordinates, f32x4.splat(0)), f32x4.splat(4.9999));
}

/** Avoids division by zero for an axis-aligned patch, two of whose sides never intersect a row. */
function clampAwayFromZero(slope: f32): f32 {
  return copysign(max<f32>(abs(slope), 1e-6), slope);
}

/** `window` is scratch memory. */
export function computeDescriptor(frame: Frame, window: usize, target: usize): void {
  const sample = frame.keypoint.sample;
  const plane = frame.keypoint.octave.planes[sample.layer];
  const stride = plane.stride;
  const cellWidth = CELL_WIDTH * frame.keypoint.scale;
  const cos = clampAwayFromZero(Mathf.cos(frame.angle * 2 * Mathf.PI) / cellWidth);
  const sin = clampAwayFromZero(Mathf.sin(frame.angle * 2 * Mathf.PI) / cellWidth);
  const radius = i32(RADIUS_IN_CELLS * cellWidth * cellWidth * (abs(cos) + abs(sin)));
  fillGaussianWindow(window, 2 * radius + 9, f32(-radius), 1, 2 * cellWidth);
  const windowCentre = window + radius * 4;

  // A row's extent from x = 0: leftwards to two sides of the patch, then rightwards to the other two.
  const extents = f32x4(
    RADIUS_IN_CELLS / abs(cos),
    RADIUS_IN_CELLS / abs(sin),
    RADIUS_IN_CELLS / abs(cos),
    RADIUS_IN_CELLS / abs(sin),
  );
  const extentSlopes = f32x4(-sin / cos, cos / sin, sin / cos, -cos / sin);
  const maxExtents = f32x4.convert_i32x4_s(
    i32x4.min_s(i32x4(sample.x - 1, 0, plane.width - 2 - sample.x, 0), i32x4.splat(radius)),
  );

  clearCells();
  for (let y = max(-radius, 1 - sample.y); y <= min(radius, plane.height - 2 - sample.y); y += 2) {
    let ends = f32x4.add(extents, f32x4.mul(extentSlopes, f32x4.splat(f32(y))));
    ends = f32x4.floor(f32x4.pmin(maxExtents, f32x4.pmin(ends, v128.shuffle<f32>(ends, ends, 1, 0, 3, 2))));
    const left = -i32(f32x4.extract_lane(ends, 0));
    const first = left + ((left + (y >> 1)) & 1);
    const last = f32x4.extract_lane(ends, 2);
    const originX = f32(-y) * sin;
    const originY = f32(y) * cos;
    const row = plane.getAddress(sample.x, sample.y + y);
    const rowWeight = v128.load32_splat(windowCentre + y * 4);

    for (let x = first; x <= i32(last); x += 8) {
      const address = row + x * 2;
      const dx = inline.always(loadDifferences(address + 2, address - 2));
      const dy = inline.always(loadDifferences(address - stride, address + stride));
      const xs = f32x4.convert_i32x4_s(i32x4.add(i32x4.splat(x), i32x4(0, 2, 4, 6)));
      const columnWeights = v128.shuffle<f32>(
        v128.load(windowCentre + x * 4),
        v128.load(windowCentre + x * 4, 16),
        0,
        2,
        4,
        6,
      );
      const weights = f32x4.mul(inline.always(computeMagnitude(dx, dy)), f32x4.mul(rowWeight, columnWeights));

      const squareX = inline.always(computeSquareCoordinates(xs, cos, originX));
      const squareY = inline.always(computeSquareCoordinates(xs, sin, originY));
      const orientation = f32x4.mul(
        f32x4.sub(inline.always(computeOrientation(dx, dy)), f32x4.splat(frame.angle)),
        f32x4.splat(8),
      );
      const squareColumn = f32x4.floor(squareX);
      const squareRow = f32x4.floor(squareY);
      const bin = f32x4.floor(orientation);
      const square = f32x4.add(f32x4.mul(squareRow, f32x4.splat(f32(SQUARES_PER_SIDE))), squareColumn);
      const slots = i32x4.add(
        inline.always(roundLanes(f32x4.mul(square, f32x4.splat(f32(SLOTS_PER_SQUARE))))),
        v128.and(inline.always(roundLanes(bin)), i32x4.splat(7)),
      );
      const maskedWeights = v128.and(weights, f32x4.le(xs, f32x4.splat(last)));
      inline.always(
        addGradients(
          slots,
          maskedWeights,
          f32x4.sub(squareX, squareColumn),
          f32x4.sub(squareY, squareRow),
          f32x4.sub(orientation, bin),
        ),
      );
    }
  }
  storeCells(target);
}
