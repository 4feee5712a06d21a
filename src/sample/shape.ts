/** A piece of a bag, mirrored about x = 0, from y = 0 down to its height. Lengths are in pixels. */
export interface Shape {
  /** Half the width at the top and at the bottom. */
  readonly top: number;
  readonly bottom: number;
  readonly height: number;
  /** How far the sides swell, and the top edge dips. */
  readonly belly: number;
  readonly dip: number;
  /** How far the bottom edge rises towards the corners: in a curve, and in a V like an envelope's flap. */
  readonly sag: number;
  readonly point: number;
  /** The radius of the bottom corners. */
  readonly corner: number;
}

export function getHalfWidth({ top, bottom, height, belly }: Shape, y: number): number {
  const relativeY = y / height;
  return top + (bottom - top) * relativeY + 4 * belly * relativeY * (1 - relativeY);
}

export function getTopY({ top, dip }: Shape, x: number): number {
  return dip * Math.max(1 - (x / top) ** 2, -0.2);
}

export function getBottomY({ bottom, height, sag, point }: Shape, x: number): number {
  return height - sag * (x / bottom) ** 2 - (point * Math.sqrt(x * x + 16)) / bottom;
}

/** The distance to two edges that meet in a rounded corner, given the distance to each. Negative outside. */
export function computeCornerDistance(first: number, second: number, radius: number): number {
  if (first >= radius || second >= radius) return first < second ? first : second;
  return radius - Math.sqrt((radius - first) * (radius - first) + (radius - second) * (radius - second));
}

/** The gusset that shows beside a rotated bag: pinched at the top, and `depth` wide, left or right, near the bottom. */
export function createGussetPath(shape: Shape, depth: number): Path2D {
  const { height, corner, sag, bottom } = shape;
  const side = Math.sign(depth);
  const curveStartY = height - sag - corner - 2;
  const path = new Path2D();
  for (let step = 0; step <= 8; step++) {
    const y = 2 + ((curveStartY - 2) * step) / 8;
    path.lineTo(side * (getHalfWidth(shape, y) - 2) + depth * (0.3 + 0.7 * Math.sin((step * Math.PI) / 16)), y);
  }
  const inner = side * (bottom - corner - 2);
  path.quadraticCurveTo(side * (bottom - 2) + depth, height - sag - 4, inner, getBottomY(shape, inner) - 2);
  path.lineTo(0.8 * side * shape.top, 0.5 * height);
  return path;
}
