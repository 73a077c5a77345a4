import type { FrameMetadata } from './base-messages.js';
import type { Rect } from './fields.js';

/** Fills a box with the pixels that the previous picture had at `fromX`, `fromY`. */
export interface Copy extends Rect {
  fromX: number;
  fromY: number;
}

/** An encoded image (JPEG, PNG or WebP) to draw over a box, or one H.264 or VP8 frame that fills the picture. */
export interface Patch extends Rect {
  data: Uint8Array<ArrayBuffer>;
}

/** One binary step from the picture that a viewer holds to a newer or sharper one. */
export interface BinaryUpdate {
  kind: 'tiles' | 'video';
  /** Counts updates on this connection. Acks name it. */
  id: number;
  /** The captured picture that it leads to. Sharpening repeats a `seq`. */
  seq: number;
  /** It does not depend on earlier updates. */
  key: boolean;
  /** Once it is painted, every pixel equals the source. */
  exact: boolean;
  /** The colour matrix of limited-range video, which comes only with `video.2`. Other video has a JPEG's colours. */
  matrix?: 'smpte170m' | 'bt709';
  width: number;
  height: number;
  metadata: FrameMetadata;
  /** All read the previous picture, and come before the patches. */
  copies: Copy[];
  patches: Patch[];
}

/** The bounds that `decodeUpdate` enforces. */
export const UPDATE_LIMITS = { side: 16_384, pixels: 7680 * 4320, copies: 1024, patches: 64 } as const;

const TILES = 1;
const VIDEO = 2;
const KEY = 1;
const EXACT = 2;
// Two more bits of the flags hold the place in this list.
const MATRICES = [undefined, 'smpte170m', 'bt709'] as const;
const HEADER_BYTES = 46;
const ENTRY_BYTES = 12;
// Patches may overlap, but a small message must not make a viewer decode many screens' worth of pixels.
const MAX_OVERDRAW = 4;

/** Lays an update out in bytes, as docs/protocol.md describes. */
export function encodeUpdate(update: BinaryUpdate): Uint8Array<ArrayBuffer> {
  const { metadata, copies, patches } = update;
  let dataAt = HEADER_BYTES + ENTRY_BYTES * (copies.length + patches.length);
  const bytes = new Uint8Array(patches.reduce((total, patch) => total + patch.data.length, dataAt));
  const view = new DataView(bytes.buffer);
  let at = 0;
  const advance = (size: number): number => (at += size) - size;
  const u16 = (...values: number[]): void => values.forEach((value) => view.setUint16(advance(2), value));
  const u32 = (...values: number[]): void => values.forEach((value) => view.setUint32(advance(4), value));
  const f32 = (...values: number[]): void => values.forEach((value) => view.setFloat32(advance(4), value));

  view.setUint8(advance(1), update.kind === 'video' ? VIDEO : TILES);
  view.setUint8(
    advance(1),
    (update.key ? KEY : 0) | (update.exact ? EXACT : 0) | (MATRICES.indexOf(update.matrix) << 2),
  );
  u32(update.id, update.seq);
  view.setFloat64(advance(8), metadata.timestamp);
  u16(update.width, update.height, Math.round(metadata.deviceWidth), Math.round(metadata.deviceHeight));
  f32(metadata.pageScaleFactor, metadata.offsetTop, metadata.scrollOffsetX, metadata.scrollOffsetY);
  u16(copies.length, patches.length);
  for (const copy of copies) u16(copy.x, copy.y, copy.width, copy.height, copy.fromX, copy.fromY);
  for (const patch of patches) {
    u16(patch.x, patch.y, patch.width, patch.height);
    u32(patch.data.length);
    bytes.set(patch.data, dataAt);
    dataAt += patch.data.length;
  }
  return bytes;
}

function check(holds: boolean, problem: string): void {
  if (!holds) throw new RangeError(`Malformed update: ${problem}`);
}

/** Reads an update without copying its images. Throws a `RangeError` if it is malformed or past a limit. */
export function decodeUpdate(bytes: Uint8Array<ArrayBuffer>): BinaryUpdate {
  check(bytes.length >= HEADER_BYTES, 'the header is cut short');
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [kind, flags] = bytes;
  let at = 2;
  const advance = (size: number): number => (at += size) - size;
  const u16 = (): number => view.getUint16(advance(2));
  const u32 = (): number => view.getUint32(advance(4));
  const f32 = (): number => view.getFloat32(advance(4));

  const [id, seq, timestamp, width, height] = [u32(), u32(), view.getFloat64(advance(8)), u16(), u16()];
  const metadata = {
    timestamp,
    deviceWidth: u16(),
    deviceHeight: u16(),
    pageScaleFactor: f32(),
    offsetTop: f32(),
    scrollOffsetX: f32(),
    scrollOffsetY: f32(),
  };
  const [copyCount, patchCount] = [u16(), u16()];
  const key = Boolean(flags & KEY);
  const pixels = width * height;
  let dataAt = HEADER_BYTES + ENTRY_BYTES * (copyCount + patchCount);
  check(kind === TILES || kind === VIDEO, 'unknown kind');
  check(pixels > 0 && pixels <= UPDATE_LIMITS.pixels && Math.max(width, height) <= UPDATE_LIMITS.side, 'picture size');
  check(Object.values(metadata).every(Number.isFinite), 'metadata');
  check(copyCount <= UPDATE_LIMITS.copies && patchCount <= UPDATE_LIMITS.patches, 'too many parts');
  check(!key || copyCount === 0, 'a key update has nothing to copy from');
  check(kind === TILES || (copyCount === 0 && patchCount === 1), 'video is one patch');
  check(dataAt <= bytes.length, 'the table is cut short');

  const inside = (box: Rect, x: number, y: number): void =>
    check(box.width * box.height > 0 && x + box.width <= width && y + box.height <= height, 'a box is out of bounds');
  let drawn = 0;
  const readBox = (): Rect => {
    const box = { x: u16(), y: u16(), width: u16(), height: u16() };
    inside(box, box.x, box.y);
    drawn += box.width * box.height;
    return box;
  };
  const copies = Array.from({ length: copyCount }, () => {
    const copy = { ...readBox(), fromX: u16(), fromY: u16() };
    inside(copy, copy.fromX, copy.fromY);
    return copy;
  });
  const patches = Array.from({ length: patchCount }, () => ({
    ...readBox(),
    data: bytes.subarray(dataAt, (dataAt += u32())),
  }));
  check(dataAt === bytes.length, 'the lengths do not add up');
  check(drawn <= pixels * MAX_OVERDRAW, 'too much overdraw');
  const matrix = MATRICES[(flags >> 2) & 3];
  const traits = { key, exact: Boolean(flags & EXACT), ...(matrix && { matrix }) };
  return { kind: kind === VIDEO ? 'video' : 'tiles', id, seq, ...traits, width, height, metadata, copies, patches };
}
