import type { Patch, Rect } from '@browser-stream/protocol';
import sharp, { type Sharp } from 'sharp';
import { CELL_HEIGHT, CELL_WIDTH, eachRow, Grid, type Raster } from './raster.js';

// Up to this many cells, single pixels are compared too, so that a keystroke carries only its own glyph.
const FEW_CELLS = 200;
const TALL_PIXELS = 300;

function toSharp({ pixels, width, height }: Raster): Sharp {
  return sharp(new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength), {
    raw: { width, height, channels: 4 },
  });
}

async function toPatch(box: Rect, image: Sharp): Promise<Patch> {
  return { ...box, data: (await image.toBuffer()) as Buffer<ArrayBuffer> };
}

/** A JPEG of a box of cells. */
export function lossyPatch(raster: Raster, region: Rect, quality: number): Promise<Patch> {
  const box = new Grid(raster).toPixels(region);
  const cropped = toSharp(raster).extract({ left: box.x, top: box.y, width: box.width, height: box.height });
  return toPatch(box, cropped.removeAlpha().jpeg({ quality }));
}

/**
 * A lossless WebP of the marked cells in a box of cells, transparent elsewhere. `held` is what the viewer shows there,
 * if that is known exactly.
 */
export async function losslessPatch(raster: Raster, region: Rect, marked: Uint8Array, held?: Raster): Promise<Patch> {
  const grid = new Grid(raster);
  const box = grid.toPixels(region);
  const pixels = new Int32Array(box.width * box.height);
  const unchanged = region.width * region.height <= FEW_CELLS ? held?.pixels : undefined;
  await eachRow(new Grid(box), (row) => {
    const cells = marked.subarray((region.y + row) * grid.columns + region.x).subarray(0, region.width);
    for (let y = row * CELL_HEIGHT; y < Math.min(box.height, (row + 1) * CELL_HEIGHT); y++) {
      const [from, to] = [(box.y + y) * raster.width + box.x, y * box.width];
      pixels.set(raster.pixels.subarray(from, from + box.width), to);
      for (let column = cells.indexOf(0); column >= 0; column = cells.indexOf(0, column + 1)) {
        pixels.fill(0, to + column * CELL_WIDTH, to + Math.min(box.width, (column + 1) * CELL_WIDTH));
      }
      if (unchanged) for (let x = 0; x < box.width; x++) if (pixels[to + x] === unchanged[from + x]) pixels[to + x] = 0;
    }
  });
  // The slow search makes a page of text a third smaller, by finding repeated glyphs. A strip from a scroll has
  // few of those, and its delay is what the person feels.
  const quality = box.height >= TALL_PIXELS && box.width >= TALL_PIXELS ? 80 : 20;
  return toPatch(box, toSharp({ ...box, pixels }).webp({ lossless: true, effort: 1, quality }));
}
