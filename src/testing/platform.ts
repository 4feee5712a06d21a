import jpeg from 'jpeg-js';
import { createInlinePlatform, type InlinePlatformOptions } from '../platform/inline.ts';
import { getGroundTruth } from '../sample/bag.ts';
import { createListing, type SampleSettings } from '../sample/listing.ts';
import type { Product } from '../sample/render-product.ts';
import type { Platform } from '../workspace/platform.ts';
import { decodeImageInNode } from './decode.ts';
import { drawBlobs } from './images.ts';

const SAMPLE_IMAGE_SIDE = 48;

/** Node has no canvas, so the image is a pattern in the bag's colour. Paths, text and ground truth are the sample's. */
function renderProductInNode(index: number, settings: SampleSettings): Product {
  const { imagePath, textPath, text, bag } = createListing(index, settings);
  const { width, height, rgba } = drawBlobs(settings.seed * settings.count + index, SAMPLE_IMAGE_SIDE);
  const data = rgba.map((level, offset) => (offset % 4 === 3 ? 255 : (2 * bag.colour.rgb[offset % 4] + level) / 3));
  return {
    image: { path: imagePath, bytes: new Uint8Array(jpeg.encode({ width, height, data }, 90).data) },
    text: { path: textPath, bytes: new TextEncoder().encode(text) },
    groundTruth: getGroundTruth(bag),
  };
}

/** The inline platform, with Node's stand-ins for the browser's image decoders and canvas. */
export function createTestPlatform(options: Partial<InlinePlatformOptions> = {}): Platform {
  return createInlinePlatform({
    decodeImage: decodeImageInNode,
    renderProducts: ({ indices, settings }) =>
      Promise.resolve(indices.map((index) => renderProductInNode(index, settings))),
    ...options,
  });
}
