// A separable Gaussian blur, truncated at 3.5 standard deviations, with reflected borders.
import { Filter } from './filter';
import { allocateLine, reflectMargins, Plane } from './plane';

export function evaluateGaussian(distance: f32, sigma: f32): f32 {
  return Mathf.exp((-distance * distance) / (2 * sigma * sigma));
}

function createGaussianFilter(sigma: f32): Filter {
  const radius = i32(nearest(sigma * 3.5));
  let total: f32 = 1;
  for (let tap = 1; tap <= radius; tap++) total += 2 * evaluateGaussian(f32(tap), sigma);

  // The centre tap, which is read twice, absorbs the rounding error: brightness must not drift between layers.
  const filter = new Filter(radius + 1, 0);
  let centre = 1 << 14;
  for (let tap = 1; tap <= radius; tap++) {
    const weight = i32(nearest((evaluateGaussian(f32(tap), sigma) * 32768) / total));
    filter.setWeight(tap, weight);
    centre -= weight;
  }
  filter.setWeight(0, centre);
  return filter;
}

export function blurPlane(source: Plane, sigma: f32): Plane {
  const target = new Plane(source.width, source.height);
  const filter = createGaussianFilter(sigma);
  const line = allocateLine(source.width, filter.size);
  for (let y = 0; y < source.height; y++) {
    filter.filterColumns(source, y, line);
    reflectMargins(line, source.width, filter.size);
    filter.filterRow(line, source.stride, target.getAddress(0, y));
  }
  return target;
}
