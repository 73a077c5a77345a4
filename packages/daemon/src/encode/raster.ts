import { setImmediate } from 'node:timers/promises';
import type { Rect } from '@browser-stream/protocol';
import type { Size } from '../size.js';

/** Decoded pixels, one BGRA word each, as a display has them. Signed, since V8 handles the upper half of the unsigned range as floats. */
export interface Raster extends Size {
  pixels: Int32Array;
}

/** Turns a BGRA word into an RGBA one, or back. */
export function swapRedAndBlue(pixel: number): number {
  return (pixel & 0xff00ff00) | ((pixel & 0xff) << 16) | ((pixel >> 16) & 0xff);
}

/** Pictures are compared in cells. Flat ones follow lines of text, and fit closely around a sticky header. */
export const CELL_WIDTH = 32;
export const CELL_HEIGHT = 4;

const SLICE_MS = 2;

/** The cells of a picture, numbered row by row. Those at the right and bottom edges may be cut short. */
export class Grid {
  readonly columns: number;
  readonly rows: number;
  readonly count: number;

  constructor(readonly size: Size) {
    this.columns = Math.ceil(size.width / CELL_WIDTH);
    this.rows = Math.ceil(size.height / CELL_HEIGHT);
    this.count = this.columns * this.rows;
  }

  /** The pixels of a box of cells. */
  toPixels({ x: column, y: row, width, height }: Rect): Rect {
    const [x, y] = [column * CELL_WIDTH, row * CELL_HEIGHT];
    return {
      x,
      y,
      width: Math.min(width * CELL_WIDTH, this.size.width - x),
      height: Math.min(height * CELL_HEIGHT, this.size.height - y),
    };
  }

  pixelsOf(cell: number): Rect {
    const x = (cell % this.columns) * CELL_WIDTH;
    const y = Math.floor(cell / this.columns) * CELL_HEIGHT;
    return {
      x,
      y,
      width: Math.min(CELL_WIDTH, this.size.width - x),
      height: Math.min(CELL_HEIGHT, this.size.height - y),
    };
  }

  /** Visits each cell in a box of cells. */
  each({ x, y, width, height }: Rect, visit: (cell: number) => void): void {
    for (let row = y; row < y + height; row++)
      for (let column = x; column < x + width; column++) visit(row * this.columns + column);
  }
}

/** How many pixels differ from the one to their left, in every `step`th row of a box. */
export function countEdges({ pixels, width: stride }: Raster, { x, y, width, height }: Rect, step = 1): number {
  let edges = 0;
  for (let row = y; row < y + height; row += step) {
    for (let at = row * stride + x + 1, end = at + width - 1; at < end; at++)
      if (pixels[at] !== pixels[at - 1]) edges++;
  }
  return edges;
}

/** Runs `work` for each row of cells, in slices between which the event loop can pass input on. */
export async function eachRow({ rows }: Grid, work: (row: number) => void): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (let row = 0; row < rows; row++) {
    work(row);
    if (row % 8 !== 7 || performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
