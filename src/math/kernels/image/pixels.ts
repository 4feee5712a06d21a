// Pixel format conversions: from decoder output to RGBA over white, and from RGBA to grey.
import { allocate } from '../shared/memory';

/** One row of chroma at full width, centred on 0 and times 16, by libjpeg's triangle filter: 3/4 near, 1/4 far. */
function upsampleChromaRow(near: usize, far: usize, width: i32, isSubsampled: bool, blend: usize, row: usize): void {
  const count = isSubsampled ? (width + 1) >> 1 : width;
  for (let x = 0; x < count; x += 8) {
    const sum = i16x8.add(i16x8.mul(v128.load8x8_u(near + x), i16x8.splat(3)), v128.load8x8_u(far + x));
    const centred = i16x8.sub(sum, i16x8.splat(512));
    if (isSubsampled) v128.store(blend + 2 * x, centred, 2);
    else v128.store(row + 2 * x, i16x8.shl(centred, 2));
  }
  if (!isSubsampled) return;
  store<i16>(blend, load<i16>(blend, 2));
  store<i16>(blend + 2 * count, load<i16>(blend + 2 * count), 2);
  for (let x = 0; x < count; x += 8) {
    const middle = i16x8.mul(v128.load(blend + 2 * x, 2), i16x8.splat(3));
    const left = i16x8.add(middle, v128.load(blend + 2 * x));
    const right = i16x8.add(middle, v128.load(blend + 2 * x, 4));
    v128.store(row + 4 * x, i16x8.shuffle(left, right, 0, 8, 1, 9, 2, 10, 3, 11));
    v128.store(row + 4 * x, i16x8.shuffle(left, right, 4, 12, 5, 13, 6, 14, 7, 15), 16);
  }
}

/** Chroma is rounded to integers first, as libjpeg does, and returned multiplied by 4. */
function loadChroma(address: usize): v128 {
  return i16x8.shl(i16x8.shr_s(i16x8.add(v128.load(address), i16x8.splat(8)), 4), 2);
}

/**
 * Tightly packed planes of full-range YCbCr (JFIF) to RGBA. Chroma is subsampled by `shiftX` and `shiftY`.
 *
 *   R = Y + 1.402 Cr    G = Y - 0.344136 Cb - 0.714136 Cr    B = Y + 1.772 Cb
 */
export function convertYCbCrToRgba(
  planes: usize,
  width: i32,
  height: i32,
  shiftX: i32,
  shiftY: i32,
  rgba: usize,
): void {
  const chromaWidth = (width + shiftX) >> shiftX;
  const chromaHeight = (height + shiftY) >> shiftY;
  const cbPlane = planes + width * height;
  const crPlane = cbPlane + chromaWidth * chromaHeight;
  const blend = allocate(2 * width);
  const cbRow = allocate(2 * width);
  const crRow = allocate(2 * width);
  for (let y = 0; y < height; y++) {
    const near = y >> shiftY;
    const far = max(0, min(chromaHeight - 1, near + shiftY * (y & 1 ? 1 : -1)));
    upsampleChromaRow(cbPlane + near * chromaWidth, cbPlane + far * chromaWidth, width, shiftX > 0, blend, cbRow);
    upsampleChromaRow(crPlane + near * chromaWidth, crPlane + far * chromaWidth, width, shiftX > 0, blend, crRow);
    for (let x = 0; x < width; x += 8) {
      const luma = v128.load8x8_u(planes + y * width + x);
      const cb = loadChroma(cbRow + 2 * x);
      const cr = loadChroma(crRow + 2 * x);
      const red = i16x8.add(luma, i16x8.q15mulr_sat_s(cr, i16x8.splat(11485)));
      const blue = i16x8.add(luma, i16x8.q15mulr_sat_s(cb, i16x8.splat(14516)));
      const greenOffset = i16x8.add(
        i16x8.q15mulr_sat_s(i16x8.shl(cb, 5), i16x8.splat(5638)),
        i16x8.q15mulr_sat_s(i16x8.shl(cr, 5), i16x8.splat(11700)),
      );
      const green = i16x8.sub(luma, i16x8.shr_s(i16x8.add(greenOffset, i16x8.splat(32)), 6));
      // Plain interleaving, which processors do in one instruction each.
      const rb = i8x16.narrow_i16x8_u(red, blue);
      const ga = i8x16.narrow_i16x8_u(green, i16x8.splat(255));
      const rg = i8x16.shuffle(rb, ga, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      const ba = i8x16.shuffle(rb, ga, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
      const target = rgba + 4 * (y * width + x);
      v128.store(target, i16x8.shuffle(rg, ba, 0, 8, 1, 9, 2, 10, 3, 11));
      v128.store(target, i16x8.shuffle(rg, ba, 4, 12, 5, 13, 6, 14, 7, 15), 16);
    }
  }
}

/** From opaque pixels of one or three bytes. */
export function expandToRgba(samples: usize, count: i32, isGrey: bool, rgba: usize): void {
  const alphaMask = i32x4.splat(0xff000000);
  const indices = isGrey
    ? i8x16(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3)
    : i8x16(0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0);
  const channelCount = isGrey ? 1 : 3;
  for (let pixel = 0; pixel < count; pixel += 4) {
    const colours = i8x16.swizzle(v128.load(samples + channelCount * pixel), indices);
    v128.store(rgba + 4 * pixel, v128.or(colours, alphaMask));
  }
}

/** Converts in place. Alpha is preserved, or set to 255 where `opaque` says that the fourth byte is unused. */
export function compositeOverWhite(
  pixels: usize,
  count: i32,
  blueFirst: bool,
  opaque: bool,
  premultiplied: bool,
): void {
  const alphaMask = i32x4.splat(0xff000000);
  for (let address = pixels; address < pixels + 4 * count; address += 16) {
    let rgba = v128.load(address);
    if (blueFirst) rgba = i8x16.shuffle(rgba, rgba, 2, 1, 0, 3, 6, 5, 4, 7, 10, 9, 8, 11, 14, 13, 12, 15);
    if (opaque) {
      v128.store(address, v128.or(rgba, alphaMask));
      continue;
    }
    const alpha = i8x16.shuffle(rgba, rgba, 3, 3, 3, 3, 7, 7, 7, 7, 11, 11, 11, 11, 15, 15, 15, 15);
    let colour = rgba;
    if (!premultiplied) {
      const low = divideBy255(i16x8.extmul_low_i8x16_u(rgba, alpha));
      colour = i8x16.narrow_i16x8_u(low, divideBy255(i16x8.extmul_high_i8x16_u(rgba, alpha)));
    }
    v128.store(address, v128.bitselect(rgba, i8x16.add_sat_u(colour, v128.not(alpha)), alphaMask));
  }
}

function divideBy255(products: v128): v128 {
  const rounded = i16x8.add(products, i16x8.splat(128));
  return i16x8.shr_u(i16x8.add(rounded, i16x8.shr_u(rounded, 8)), 8);
}

/** Luma of four RGBA pixels by ITU-R BT.601, 0.299 R + 0.587 G + 0.114 B, in 15-bit fixed point. */
function computeLuma(pixels: v128): v128 {
  const redAndBlue = v128.and(pixels, v128.load32_splat(memory.data<i16>([0xff, 0xff])));
  const greenAndAlpha = i16x8.shr_u(pixels, 8);
  const sum = i32x4.add(
    i32x4.dot_i16x8_s(redAndBlue, v128.load32_splat(memory.data<i16>([9798, 3735]))),
    i32x4.dot_i16x8_s(greenAndAlpha, v128.load32_splat(memory.data<i16>([19235, 0]))),
  );
  return i32x4.shr_u(i32x4.add(sum, v128.load32_splat(memory.data<i32>([1 << 14]))), 15);
}

export function convertRgbaToGrey(rgba: usize, count: i32, grey: usize): void {
  for (let pixel = 0; pixel < count; pixel += 8) {
    const source = rgba + pixel * 4;
    const words = i16x8.narrow_i32x4_s(computeLuma(v128.load(source)), computeLuma(v128.load(source, 16)));
    v128.store64_lane(grey + pixel, i8x16.narrow_i16x8_u(words, words), 0);
  }
}
