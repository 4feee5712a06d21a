// The fast mode's descriptor, from a grid that is rotated with the patch. Each point's cells and weights are constant.
import { roundLanes } from '../shared/lanes';
import { CELL_WIDTH } from './descriptor';
import { addToSlot, clearCells, SLOTS_PER_SQUARE, SQUARES_PER_SIDE, storeCells } from './descriptor-histogram';
import { Frame } from './orientation';
import { GRID_BYTES, MAGNITUDES, ORIENTATIONS, sampleGradients, setGridPoint } from './patch-samples';

const POINTS_PER_CELL: f32 = 3;
const POINTS_PER_SIDE = 14;
const POINT_COUNT = POINTS_PER_SIDE * POINTS_PER_SIDE;
/** Coprime to POINT_COUNT. Consecutive points then lie in different squares, so no addition waits for the last. */
const POINT_STRIDE = 3;

const GRID = memory.data(GRID_BYTES, 16);
/** Each point's first slot, and its weights in the four corners of its square. */
const FIRST_SLOTS = memory.data(POINT_COUNT * 4, 16);
const CORNERS = memory.data(POINT_COUNT * 16, 16);
const SLOTS = memory.data(POINT_COUNT * 4, 16);

for (let index = 0; index < POINT_COUNT; index++) {
  const point = (index * POINT_STRIDE) % POINT_COUNT;
  const x = (f32(point % POINTS_PER_SIDE) - f32(POINTS_PER_SIDE - 1) / 2) / POINTS_PER_CELL;
  const y = (f32(point / POINTS_PER_SIDE) - f32(POINTS_PER_SIDE - 1) / 2) / POINTS_PER_CELL;
  setGridPoint(GRID, index, x * CELL_WIDTH, y * CELL_WIDTH, 2 * CELL_WIDTH);
  const column = floor(x + 2.5);
  const row = floor(y + 2.5);
  const right = x + 2.5 - column;
  const bottom = y + 2.5 - row;
  store<i32>(FIRST_SLOTS + index * 4, (i32(row) * SQUARES_PER_SIDE + i32(column)) * SLOTS_PER_SQUARE);
  const corners = f32x4.mul(f32x4(1 - right, right, 1 - right, right), f32x4(1 - bottom, 1 - bottom, bottom, bottom));
  v128.store(CORNERS + index * 16, corners);
}

export function computeGridDescriptor(frame: Frame, target: usize): void {
  sampleGradients(frame.keypoint, GRID, POINT_COUNT, frame.angle);
  const angle = f32x4.splat(frame.angle);
  for (let offset = 0; offset < POINT_COUNT * 4; offset += 16) {
    const orientation = f32x4.mul(
      f32x4.sub(v128.load(ORIENTATIONS + offset), angle),
      v128.load32_splat(memory.data<f32>([8])),
    );
    const bin = f32x4.floor(orientation);
    const wrappedBin = v128.and(inline.always(roundLanes(bin)), v128.load32_splat(memory.data<i32>([7])));
    v128.store(SLOTS + offset, i32x4.add(v128.load(FIRST_SLOTS + offset), wrappedBin));
    v128.store(ORIENTATIONS + offset, f32x4.sub(orientation, bin));
  }
  clearCells();
  for (let offset = 0; offset < POINT_COUNT * 4; offset += 4) {
    const corners = f32x4.mul(v128.load(offset * 4, CORNERS), v128.load32_splat(offset, MAGNITUDES));
    inline.always(addToSlot(load<i32>(offset, SLOTS), corners, v128.load32_splat(offset, ORIENTATIONS)));
  }
  storeCells(target);
}
