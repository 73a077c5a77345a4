import { decodeUpdate } from '@browser-stream/protocol';
import sharp from 'sharp';
import type { RawImage } from '../picture-source.js';
import { swapRedAndBlue } from './raster.js';

/** Paints updates as a viewer would, starting with a key update. */
export async function compose(updates: Uint8Array<ArrayBuffer>[]): Promise<RawImage> {
  const steps = updates.map(decodeUpdate);
  const { width, height, metadata } = steps.at(-1)!;
  const pixels = new Int32Array(width * height);
  for (const { copies, patches } of steps) {
    const images = await Promise.all(
      patches.map(({ data }) => sharp(data, { ignoreIcc: true }).ensureAlpha().raw().toBuffer()),
    );
    const before = copies.length ? pixels.slice() : pixels;
    for (const copy of copies) {
      for (let row = 0; row < copy.height; row++) {
        const from = (copy.fromY + row) * width + copy.fromX;
        pixels.set(before.subarray(from, from + copy.width), (copy.y + row) * width + copy.x);
      }
    }
    patches.forEach((patch, index) => {
      const image = new Int32Array(images[index].buffer, images[index].byteOffset, patch.width * patch.height);
      for (let row = 0, from = 0; row < patch.height; row++) {
        for (let to = (patch.y + row) * width + patch.x, end = to + patch.width; to < end; to++, from++)
          if (image[from] >>> 24) pixels[to] = swapRedAndBlue(image[from]);
      }
    });
  }
  return { format: 'raw', width, height, pixels, metadata };
}
