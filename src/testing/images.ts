// Small seeded images and descriptors for tests.
import { PNG } from 'pngjs';
import { range } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import { allocateDescriptors, type Descriptors } from '../vision/descriptors.ts';
import type { RgbaImage } from '../vision/image.ts';

export function paintImage(
  width: number,
  height: number,
  getColour: (x: number, y: number) => number | readonly number[],
): RgbaImage {
  const rgba = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const colour = getColour(pixel % width, Math.floor(pixel / width));
    rgba.set(typeof colour === 'number' ? [colour, colour, colour] : colour, pixel * 4);
  }
  return { width, height, rgba: new Uint8Array(rgba.buffer), storedGrey: false };
}

/** Noisy stripes at `angle`, with a dark spot whose position depends on `seed`. */
export function drawStripes(angle: number, seed: number, side = 48): RgbaImage {
  const random = createRandom(seed);
  const [phase, period, spotX, spotY] = [
    6 * random.float(),
    1 + random.float(),
    side * random.float(),
    side * random.float(),
  ];
  return paintImage(side, side, (x, y) => {
    const wave = Math.sin(phase + (x * Math.cos(angle) + y * Math.sin(angle)) / period);
    return (Math.hypot(x - spotX, y - spotY) < side / 5 ? 40 : 140 + 70 * wave) + 20 * random.float();
  });
}

export function toPng({ width, height, rgba }: RgbaImage): Uint8Array {
  return PNG.sync.write(Object.assign(new PNG({ width, height }), { data: Buffer.from(rgba) }));
}

/** Descriptors within `noise` of `clusters` centres, assigned round-robin, with random frames. */
export function createClusteredDescriptors(
  seed: number,
  { count = 400, depth = 32, clusters = 8, noise = 10 } = {},
): Descriptors {
  const random = createRandom(seed);
  const centres = Uint8Array.from({ length: clusters * depth }, () => random.below(256 - noise));
  const { values, frames } = allocateDescriptors(count, depth);
  return {
    count,
    depth,
    values: values.map((_, index) => centres[index % centres.length] + random.below(noise + 1)),
    frames: frames.map(() => random.float()),
  };
}

/** Analytic coloured Gaussian blobs, so one seed gives the same scene at any size, angle and brightness. */
export function drawBlobs(
  seed: number,
  width: number,
  height = width,
  { turns = 0, brightnessOffset = 0 } = {},
): RgbaImage {
  const random = createRandom(seed);
  const [cos, sin] = [Math.cos(2 * Math.PI * turns), Math.sin(2 * Math.PI * turns)];
  const levels = new Float32Array(width * height * 4).fill(120 + brightnessOffset);
  for (let blob = 0; blob < 150; blob++) {
    const [u, v] = [random.float() - 0.5, random.float() - 0.5];
    const [centreX, centreY] = [(0.5 + u * cos - v * sin) * width, (0.5 + u * sin + v * cos) * height];
    const sigma = (0.012 + 0.03 * random.float() ** 2) * width;
    const strength = (random.below(2) - 0.5) * 100;
    const colour = range(3).map(() => strength * (0.6 + 0.8 * random.float()));
    for (let y = Math.max(0, Math.ceil(centreY - 4 * sigma)); y < Math.min(height, centreY + 4 * sigma); y++) {
      for (let x = Math.max(0, Math.ceil(centreX - 4 * sigma)); x < Math.min(width, centreX + 4 * sigma); x++) {
        const weight = Math.exp(-((x + 0.5 - centreX) ** 2 + (y + 0.5 - centreY) ** 2) / (2 * sigma ** 2));
        for (let channel = 0; channel < 3; channel++) levels[(y * width + x) * 4 + channel] += weight * colour[channel];
      }
    }
  }
  for (let alpha = 3; alpha < levels.length; alpha += 4) levels[alpha] = 255;
  return { width, height, rgba: new Uint8Array(new Uint8ClampedArray(levels).buffer), storedGrey: false };
}

export function drawUniformImage(level: number, width: number, height = width): RgbaImage {
  const rgba = new Uint8Array(width * height * 4).map((_, index) => (index % 4 === 3 ? 255 : level));
  return { width, height, rgba, storedGrey: false };
}
