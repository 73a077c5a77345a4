import { crc32, deflateSync } from 'node:zlib';
import { budgetFor } from './budget.js';
import { FILTER_UP, PLAIN_RGB } from './decode.js';
import { Picture } from './picture.js';
import { stepTo, type HeldPicture } from './tiles.js';

const SIZE = { width: 650, height: 242 };
const ROW_BYTES = SIZE.width * 3;
const STEPS = 6;
const SCROLL = 10;
const METADATA = {
  deviceWidth: SIZE.width,
  deviceHeight: SIZE.height,
  pageScaleFactor: 1,
  offsetTop: 0,
  scrollOffsetX: 0,
  scrollOffsetY: 0,
  timestamp: 0,
};

let warmed: Promise<void> | undefined;

function chunk(type: string, data: Buffer): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** A PNG laid out as the screencast's are. sharp cannot write one, and any other would miss the fast decoder. */
export function toScreencastPng(rgb: Buffer, width: number): Buffer {
  const stride = width * 3;
  const height = rgb.length / stride;
  const rows = Buffer.alloc((1 + stride) * height, FILTER_UP);
  for (let y = 0, from = 0; y < height; y++) {
    for (let to = y * (1 + stride) + 1, end = to + stride; to < end; to++, from++)
      rows[to] = rgb[from] - (y ? rgb[from - stride] : 0);
  }
  const header = Buffer.concat([Buffer.alloc(8), PLAIN_RGB]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(rows, { level: 1 })),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

async function scrollMadeUpText(): Promise<void> {
  const page = Buffer.alloc(ROW_BYTES * (SIZE.height + STEPS * SCROLL), 255);
  for (let pixel = 0; pixel * 3 < page.length; pixel += 1 + (Math.imul(pixel, 0x9e3779b1) >>> 27))
    page.fill(0, pixel * 3, pixel * 3 + 3);
  let held: HeldPicture | undefined;
  for (let step = 0; step < STEPS; step++) {
    const view = page.subarray(step * SCROLL * ROW_BYTES).subarray(0, ROW_BYTES * SIZE.height);
    const bytes = toScreencastPng(view, SIZE.width);
    const picture = new Picture(step, { ...SIZE, format: 'png', bytes, base64: '', metadata: METADATA });
    ({ held } = await stepTo(picture, SIZE, held, budgetFor(0), 1));
  }
}

/**
 * Runs the decoder and the encoder while the browser starts, so that V8 has compiled them. Cold, they delay the first
 * picture and drop frames of the first scroll.
 */
export function warmUp(): Promise<void> {
  return (warmed ??= scrollMadeUpText());
}
