import { promisify } from 'node:util';
import { inflate } from 'node:zlib';
import sharp from 'sharp';
import type { CapturedImage, RawImage } from '../picture-source.js';
import type { Size } from '../size.js';
import type { Picture } from './picture.js';
import { CELL_HEIGHT, eachRow, Grid, swapRedAndBlue, type Raster } from './raster.js';

const FIRST_CHUNK_AT = 8;
const CHUNK_FRAME_BYTES = 12;
// Bit depth, colour type, compression, filtering and interlacing of a plain 8-bit RGB image, and where they stand.
export const PLAIN_RGB = Buffer.from([8, 2, 0, 0, 0]);
const PLAIN_RGB_AT = 24;
export const FILTER_UP = 2;
const OPAQUE_BLACK = 0xff000000 | 0;

/** The compressed rows of a plain RGB PNG. Undefined for any other image. */
function compressedRows(png: Buffer): Buffer | undefined {
  if (!png.subarray(PLAIN_RGB_AT, PLAIN_RGB_AT + PLAIN_RGB.length).equals(PLAIN_RGB)) return undefined;
  const parts = [];
  for (let at = FIRST_CHUNK_AT; at < png.length; at += CHUNK_FRAME_BYTES + png.readUInt32BE(at)) {
    const type = png.toString('latin1', at + 4, at + 8);
    if (type === 'IDAT') parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  return Buffer.concat(parts);
}

/** Adds a row of RGB differences, which starts one byte after `from`, to the pixels that are already at `to`. */
function addRow(differences: DataView, from: number, pixels: Int32Array, to: number, width: number): void {
  for (const end = to + width; to < end;) {
    // Four pixels are three words.
    const isFlat =
      to + 4 <= end &&
      !(
        differences.getInt32(from + 1, true) |
        differences.getInt32(from + 5, true) |
        differences.getInt32(from + 9, true)
      );
    if (isFlat) {
      to += 4;
      from += 12;
      continue;
    }
    for (const stop = Math.min(end, to + 4); to < stop; to++, from += 3) {
      // Read from a byte early, so that the last pixel does not run past the end, and high byte first, to get BGR.
      const step = differences.getInt32(from) & 0xffffff;
      const above = pixels[to];
      // Adds each channel without a carry into the next.
      pixels[to] = ((above & 0x7f7f7f7f) + (step & 0x7f7f7f7f)) ^ ((above ^ step) & 0x80808080);
    }
  }
}

/**
 * Chromium's screencast writes each row as its difference from the row above, which on most pages is nearly all zeros.
 * Reading only that shape takes a third of a general decoder's time, which is the daemon's largest cost. Undefined for
 * any other shape.
 */
export async function decodeScreencastPng({
  format,
  bytes,
  width,
  height,
}: CapturedImage): Promise<Raster | undefined> {
  const compressed = format === 'png' && compressedRows(bytes);
  if (!compressed) return undefined;
  const stride = 1 + width * 3;
  const size = stride * height;
  // One byte over, or zlib would allocate a second buffer just to find that nothing is left.
  const rows = await promisify(inflate)(compressed, { chunkSize: Math.max(64, size + 1), maxOutputLength: size });
  for (let y = 0; y < height; y++) if (rows[y * stride] !== FILTER_UP) return undefined;

  const differences = new DataView(rows.buffer, rows.byteOffset, rows.length);
  const pixels = new Int32Array(Buffer.allocUnsafeSlow(width * height * 4).buffer).fill(OPAQUE_BLACK, 0, width);
  await eachRow(new Grid({ width, height }), (row) => {
    for (let y = row * CELL_HEIGHT; y < Math.min(height, (row + 1) * CELL_HEIGHT); y++) {
      if (y > 0) pixels.copyWithin(y * width, (y - 1) * width, y * width);
      addRow(differences, y * stride, pixels, y * width, width);
    }
  });
  return { width, height, pixels };
}

async function decodeAnyImage(source: CapturedImage, { width, height }: Size): Promise<Raster> {
  const image = sharp(source.bytes, { ignoreIcc: true });
  if (width !== source.width) image.resize(width, height, { fit: 'fill', kernel: 'linear' });
  const bytes = await image.ensureAlpha().raw().toBuffer();
  const pixels = new Int32Array(bytes.buffer, bytes.byteOffset, width * height);
  for (let at = 0; at < pixels.length; at++) pixels[at] = swapRedAndBlue(pixels[at]);
  return { width, height, pixels };
}

async function shrink(source: RawImage, { width, height }: Size): Promise<Raster> {
  const { buffer, byteOffset, byteLength } = source.pixels;
  const raw = { width: source.width, height: source.height, channels: 4, premultiplied: true } as const;
  const bytes = await sharp(new Uint8Array(buffer, byteOffset, byteLength), { raw })
    .resize(width, height, { fit: 'fill', kernel: 'linear' })
    .raw()
    .toBuffer();
  return { width, height, pixels: new Int32Array(bytes.buffer, bytes.byteOffset, width * height) };
}

/** A picture's pixels at a size, decoded once for all viewers. */
export function rasterOf(picture: Picture, size: Size): Promise<Raster> {
  const { source } = picture;
  return picture.once(`raster ${size.width}x${size.height}`, async () => {
    if (source.format === 'raw') return size.width === source.width ? source : shrink(source, size);
    const raster = size.width === source.width ? await decodeScreencastPng(source) : undefined;
    return raster ?? decodeAnyImage(source, size);
  });
}
