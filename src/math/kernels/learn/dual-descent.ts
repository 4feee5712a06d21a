/** Steps are applied to the margins this many at a time, which saves three quarters of their loads and stores. */
const MAX_PENDING_COUNT = 4;
/** For each pending step, the address of its row of the Gram matrix, and the change of its coefficient. */
const PENDING_ROWS = memory.data(MAX_PENDING_COUNT * 4, 16);
const PENDING_CHANGES = memory.data(MAX_PENDING_COUNT * 4, 16);

function addProduct(sums: v128, factors: v128, address: usize): v128 {
  return f32x4.add(sums, f32x4.mul(factors, v128.load(address)));
}

function applyPendingSteps(margins: usize, stride: i32): void {
  const row0 = load<u32>(PENDING_ROWS);
  const row1 = load<u32>(PENDING_ROWS, 4);
  const row2 = load<u32>(PENDING_ROWS, 8);
  const row3 = load<u32>(PENDING_ROWS, 12);
  const change0 = v128.load32_splat(PENDING_CHANGES);
  const change1 = v128.load32_splat(PENDING_CHANGES, 4);
  const change2 = v128.load32_splat(PENDING_CHANGES, 8);
  const change3 = v128.load32_splat(PENDING_CHANGES, 12);
  for (let offset = 0; offset < stride * 4; offset += 16) {
    const first = addProduct(addProduct(v128.load(margins + offset), change0, row0 + offset), change1, row1 + offset);
    v128.store(margins + offset, addProduct(addProduct(first, change2, row2 + offset), change3, row3 + offset));
  }
  v128.store(PENDING_CHANGES, f32x4.splat(0));
}

/**
 * Coordinate descent on the dual of one squared-hinge SVM. `costs` are signed by the examples' labels, and 0
 * excludes one. Keeps `margins` equal to the decision values of all examples as it changes their signed `coefficients`.
 * `orders` holds `maxEpochs` shuffles of the examples; the Gram matrix's rows are `stride` floats apart.
 */
export function runDualCoordinateDescent(
  gram: usize,
  count: i32,
  stride: i32,
  costs: usize,
  orders: usize,
  maxEpochs: i32,
  tolerance: f32,
  coefficients: usize,
  margins: usize,
): void {
  let pendingCount = 0;
  v128.store(PENDING_ROWS, i32x4.splat(<i32>gram));
  for (let epoch = 0, hasChanged = true; epoch < maxEpochs && hasChanged; epoch++) {
    hasChanged = false;
    for (let step = 0; step < count; step++) {
      const offset = load<i32>(orders + (epoch * count + step) * 4) * 4;
      const cost = load<f32>(costs + offset);
      const previous = load<f32>(coefficients + offset);
      const row = gram + <usize>offset * stride;
      // A warm start may have a coefficient for an excluded example.
      let updated: f32 = 0;
      if (cost == 0) {
        if (previous == 0) continue;
      } else {
        const label = copysign<f32>(1, cost);
        const ridge = <f32>0.5 / abs(cost);
        let gradient = label * (load<f32>(margins + offset) + ridge * previous) - 1;
        // The test ignores the pending steps. An epoch that changes nothing has none.
        if (gradient > -tolerance && (previous == 0 || gradient < tolerance)) continue;
        for (let pending = 0; pending < pendingCount * 4; pending += 4)
          gradient +=
            label * load<f32>(PENDING_CHANGES + pending) * load<f32>(load<u32>(PENDING_ROWS + pending) + offset);
        if (gradient > -tolerance && (previous == 0 || gradient < tolerance)) continue;
        updated = label * max<f32>(label * previous - gradient / (load<f32>(row + offset) + ridge), 0);
      }
      store<f32>(coefficients + offset, updated);
      store<u32>(PENDING_ROWS + pendingCount * 4, <u32>row);
      store<f32>(PENDING_CHANGES + pendingCount * 4, updated - previous);
      hasChanged = true;
      if (++pendingCount < MAX_PENDING_COUNT) continue;
      applyPendingSteps(margins, stride);
      pendingCount = 0;
    }
    if (pendingCount > 0) applyPendingSteps(margins, stride);
    pendingCount = 0;
  }
}
