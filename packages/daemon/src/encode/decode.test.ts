import { crc32, deflateSync } from 'node:zlib';
import fc from 'fast-check';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { rasterOf } from './decode.js';
import { Picture } from './picture.js';
import { swapRedAndBlue } from './raster.js';

const [NONE, UP] = [0, 2];

function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** A PNG whose rows are `values`, over and over, each read through the filter that `filterOf` names for it. */
function writePng({ width, height, channels, values, filterOf }) {
  const stride = 1 + width * channels;
  const rows = Buffer.alloc(stride * height, Buffer.from(values));
  for (let y = 0; y < height; y++) rows[y * stride] = filterOf(y);
  const compressed = deflateSync(rows);
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.from([0, 0, 0, width, 0, 0, 0, height, 8, channels === 3 ? 2 : 6, 0, 0, 0])),
    chunk('IDAT', compressed.subarray(0, 5)),
    chunk('IDAT', compressed.subarray(5)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

const images = fc.record({
  width: fc.integer({ min: 1, max: 70 }),
  height: fc.integer({ min: 1, max: 20 }),
  values: fc.array(fc.oneof({ arbitrary: fc.constant(0), weight: 6 }, fc.nat(255)), { minLength: 1, size: 'large' }),
});

it.each([
  ["the screencast's own shape", 3, () => UP],
  ['mixed filters', 3, (y) => (y % 3 === 2 ? NONE : UP)],
  ['an alpha channel', 4, () => UP],
])('decodes a PNG with %s as a general decoder does', (_, channels, filterOf) =>
  fc.assert(
    fc.asyncProperty(images, async (image) => {
      const bytes = writePng({ ...image, channels, filterOf });
      const { pixels } = await rasterOf(new Picture(1, { ...image, format: 'png', bytes }), image);
      const expected = await sharp(bytes).ensureAlpha().raw().toBuffer();
      expect(Buffer.from(pixels.map(swapRedAndBlue).buffer).equals(expected)).toBe(true);
    }),
    { seed: 1, numRuns: 60 },
  ),
);
