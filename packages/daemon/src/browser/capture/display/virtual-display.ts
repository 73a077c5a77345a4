import { readSync } from 'node:fs';
import type { Log } from '../../../log/log.js';
import type { Size } from '../../../size.js';
import { SpareBuffers } from './spare-buffers.js';
import { Windows } from './windows.js';
import { startXvfb, type Xvfb } from './xvfb.js';

// Chromium makes a window a pixel smaller if it is exactly the screen's size. The X pointer is parked in these rows.
const SPARE_ROWS = 40;
// In an XWD file, the pixels follow a header and a table of colours.
const COLOUR_COUNT_AT = 76;
const COLOUR_BYTES = 12;

/** A private X display that holds one browser, and whose pixels can be read straight from its memory. */
export class VirtualDisplay {
  /** How many pages the browser has. With only one, there is no need to ask it which is in front. */
  pageCount = Infinity;
  readonly spares = new SpareBuffers();

  /** `size` is that of the browser's window, in device pixels. */
  static async start(executable: string, size: Size, scratch: string, log: Log): Promise<VirtualDisplay> {
    const xvfb = await startXvfb(executable, { ...size, height: size.height + SPARE_ROWS }, scratch);
    try {
      const windows = await Windows.manage(xvfb, size.height + SPARE_ROWS - 1, log);
      const { buffer: header } = await xvfb.screen.read({ length: COLOUR_COUNT_AT + 4, position: 0 });
      const pixelsAt = header.readUInt32BE(0) + header.readUInt32BE(COLOUR_COUNT_AT) * COLOUR_BYTES;
      return new VirtualDisplay(size, windows, xvfb, pixelsAt);
    } catch (error) {
      await xvfb.stop();
      throw error;
    }
  }

  private constructor(
    readonly size: Size,
    readonly windows: Windows,
    private readonly xvfb: Xvfb,
    private readonly pixelsAt: number,
  ) {}

  /** The variables that put a program on this display and keep it off the user's own desktop. */
  get environment(): NodeJS.ProcessEnv {
    return {
      DISPLAY: `:${this.xvfb.number}`,
      XAUTHORITY: this.xvfb.authorityFile,
      WAYLAND_DISPLAY: undefined,
      // Over the session bus, file dialogs and notifications would open on that desktop.
      DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    };
  }

  setPageCount(count: number): void {
    this.pageCount = count;
    // A new tab's first, blank frame may have come before the word of it.
    this.windows.emit('painted', Infinity);
  }

  /** The top left corner of the screen, one BGRA word for each pixel. It takes less time than a thread would to wake. */
  read({ width, height }: Size): Int32Array {
    const stride = this.size.width;
    const pixels = new Int32Array(this.spares.take(stride * height * 4));
    readSync(this.xvfb.screen.fd, pixels, 0, pixels.byteLength, this.pixelsAt);
    if (width < stride) for (let y = 1; y < height; y++) pixels.copyWithin(y * width, y * stride, y * stride + width);
    return pixels.subarray(0, width * height);
  }

  close(): Promise<void> {
    return this.xvfb.stop();
  }
}
