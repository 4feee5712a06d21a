// The surface of each material, as a square tile that repeats.
import { createRandom } from '../math/random.ts';

export const TILE_SIZE = 128;

const random = createRandom(0);
const NOISE = Float32Array.from({ length: 64 * 64 }, () => random.float());
const getFractionalPart = (value: number) => value - Math.floor(value);
const getLatticeNoise = (x: number, y: number, period: number) =>
  NOISE[((y + period) % period) * 64 + ((x + period) % period)];
/** Rises from 0 at each integer to 1 halfway between. */
const evaluateArch = (value: number) => 4 * getFractionalPart(value) * (1 - getFractionalPart(value));

function sampleNoise(x: number, y: number, period: number): number {
  const [column, row] = [Math.floor(x * period), Math.floor(y * period)];
  const smoothstep = (t: number) => t * t * (3 - 2 * t);
  const weightX = smoothstep(getFractionalPart(x * period));
  const interpolateRow = (line: number) =>
    getLatticeNoise(column, line, period) * (1 - weightX) + getLatticeNoise(column + 1, line, period) * weightX;
  return (
    interpolateRow(row) + (interpolateRow(row + 1) - interpolateRow(row)) * smoothstep(getFractionalPart(y * period))
  );
}

function computeQuiltedHeight(x: number, y: number): number {
  return (evaluateArch(2 * (x + y)) * evaluateArch(2 * (x - y))) ** 0.6;
}

/** Diagonal bands that pass over and under each other. */
function computeWovenHeight(x: number, y: number): number {
  const [u, v] = [4 * (x + y), 4 * (x - y)];
  const [length, width] = (Math.floor(u) + Math.floor(v)) & 1 ? [u, v] : [v, u];
  return Math.min(1, 2.2 * evaluateArch(width)) * (0.45 + 0.55 * evaluateArch(length));
}

function computeBeadedHeight(x: number, y: number): number {
  const row = Math.floor(8 * y);
  const column = 8 * x + row / 2;
  const size = 0.2 + 0.09 * getLatticeNoise(Math.floor(column), row, 8);
  return (
    2 * Math.sqrt(Math.max(0, size - (getFractionalPart(column) - 0.5) ** 2 - (getFractionalPart(8 * y) - 0.5) ** 2))
  );
}

function computeCrocHeight(x: number, y: number): number {
  const row = 8 * y + 0.6 * sampleNoise(x, y, 4);
  const column = 5 * x + 3 * getLatticeNoise(0, Math.floor(row), 8) + 0.9 * sampleNoise(x, y, 5);
  return (Math.min(1, 1.6 * evaluateArch(row)) * Math.min(1, 2.2 * evaluateArch(column))) ** 0.6;
}

/** `height` runs from 0 to 1 over a tile `size` pixels wide and `depth` deep. `shadow` darkens the hollows. */
const TEXTURES = {
  smooth: {
    size: 110,
    depth: 0.3,
    shadow: 0.04,
    height: (x, y) => 0.3 * sampleNoise(x, y, 60) + 0.7 * sampleNoise(x, y, 12),
  },
  pebbled: { size: 110, depth: 0.4, shadow: 0.1, height: (x, y) => sampleNoise(x, y, 52) },
  quilted: { size: 58, depth: 2.3, shadow: 0.3, height: computeQuiltedHeight },
  woven: { size: 66, depth: 1.5, shadow: 0.42, height: computeWovenHeight },
  pleated: {
    size: 84,
    depth: 2.4,
    shadow: 0.34,
    height: (x, y) => evaluateArch(7 * x + 0.5 * sampleNoise(x, y, 3)) ** 0.8,
  },
  beaded: { size: 54, depth: 1.8, shadow: 0.4, height: computeBeadedHeight },
  croc: { size: 84, depth: 0.8, shadow: 0.3, height: computeCrocHeight },
} satisfies Record<string, { size: number; depth: number; shadow: number; height(x: number, y: number): number }>;

export type Texture = keyof typeof TEXTURES;

interface Relief {
  /** Texels per pixel. */
  readonly density: number;
  /** TILE x TILE x 3: the slope in x and y, and the ambient occlusion factor. */
  readonly texels: Float32Array;
}

const reliefCache = new Map<Texture, Relief>();

function computeRelief(texture: Texture): Relief {
  const { size, depth, shadow, height } = TEXTURES[texture];
  const heights = new Float32Array(TILE_SIZE * TILE_SIZE).map((_, index) =>
    height((index % TILE_SIZE) / TILE_SIZE, Math.floor(index / TILE_SIZE) / TILE_SIZE),
  );
  const getHeight = (x: number, y: number) => heights[(y & (TILE_SIZE - 1)) * TILE_SIZE + (x & (TILE_SIZE - 1))];
  const density = TILE_SIZE / size;
  const texels = new Float32Array(TILE_SIZE * TILE_SIZE * 3);
  for (let index = 0; index < TILE_SIZE * TILE_SIZE; index++) {
    const x = index % TILE_SIZE;
    const y = Math.floor(index / TILE_SIZE);
    texels[3 * index] = ((getHeight(x + 1, y) - getHeight(x - 1, y)) * depth * density) / 2;
    texels[3 * index + 1] = ((getHeight(x, y + 1) - getHeight(x, y - 1)) * depth * density) / 2;
    texels[3 * index + 2] =
      1 + shadow * ((getHeight(x - 1, y) + getHeight(x + 1, y) + getHeight(x, y - 1) + getHeight(x, y + 1)) / 4 - 0.85);
  }
  return { density, texels };
}

export function getRelief(texture: Texture): Relief {
  const relief = reliefCache.get(texture) ?? computeRelief(texture);
  reliefCache.set(texture, relief);
  return relief;
}
