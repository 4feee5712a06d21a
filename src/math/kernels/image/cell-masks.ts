// The passes of foreground segmentation that visit every cell. A mask has a byte per cell, and is 0 on the background.

function computeAbsDifferences(plane: usize, cell: i32, referenceCell: i32): v128 {
  return f32x4.abs(f32x4.sub(v128.load(plane + cell * 4), v128.load32_splat(plane + referenceCell * 4)));
}

/** Clears the cells whose roughness, and whose colour distance from `referenceCell`, are below `tolerance`. */
export function clearMatchingCells(
  planes: usize,
  cellCount: i32,
  referenceCell: i32,
  tolerance: f32,
  mask: usize,
): void {
  for (let cell = 0; cell < cellCount; cell += 4) {
    let distances = inline.always(computeAbsDifferences(planes, cell, referenceCell));
    distances = f32x4.add(distances, inline.always(computeAbsDifferences(planes + cellCount * 4, cell, referenceCell)));
    distances = f32x4.add(distances, inline.always(computeAbsDifferences(planes + cellCount * 8, cell, referenceCell)));
    const roughness = v128.load(planes + (4 * cellCount + cell) * 4);
    const matches = f32x4.lt(f32x4.pmax(distances, roughness), f32x4.splat(tolerance));
    const matchBytes = i8x16.swizzle(matches, i32x4.splat(0x0c080400));
    store<u32>(mask + cell, load<u32>(mask + cell) & ~i32x4.extract_lane(matchBytes, 0));
  }
}

/** Converts a binary mask to city-block depths, in place, and returns the largest. Border cells stay at 1. */
export function applyDistanceTransform(mask: usize, columns: i32, rows: i32): i32 {
  for (let y = 1; y < rows - 1; y++) {
    const row = mask + y * columns;
    let depth: i32 = load<u8>(row);
    for (let cell = row + 1; cell < row + columns - 1; cell++) {
      depth = load<u8>(cell) ? 1 + min<i32>(depth, load<u8>(cell - columns)) : 0;
      store<u8>(cell, depth);
    }
  }
  let maxDepth = 1;
  for (let y = rows - 2; y > 0; y--) {
    const row = mask + y * columns;
    let depth: i32 = load<u8>(row + columns - 1);
    for (let cell = row + columns - 2; cell > row; cell--) {
      depth = min<i32>(min<i32>(load<u8>(cell), 1 + load<u8>(cell + columns)), 1 + depth);
      store<u8>(cell, depth);
      maxDepth = max(maxDepth, depth);
    }
  }
  return maxDepth;
}
