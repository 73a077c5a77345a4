import { EventEmitter } from 'node:events';
import { Motion } from './motion.js';
import { Picture, type Source } from './picture.js';

export interface ImageFormat {
  format: 'jpeg' | 'png';
  quality?: number;
}

const MOTION_QUALITY = 80;

/** The newest picture, and the format in which the next ones should be captured. */
export class Feed extends EventEmitter<{ picture: []; format: [] }> {
  latest?: Picture;
  readonly motion = new Motion();
  #seq = 0;
  #override?: ImageFormat;

  constructor(private readonly quality: number) {
    super();
    this.motion.on('change', () => this.emit('format'));
  }

  /** The format of base frames. */
  get baseFormat(): ImageFormat {
    return this.#override ?? { format: 'jpeg', quality: this.quality };
  }

  /** Changes the format of base frames, or restores it. */
  overrideBase(override: ImageFormat | undefined): void {
    const { format, quality = this.quality } = override ?? {};
    this.#override = format && (format === 'png' ? { format } : { format, quality });
    this.emit('format');
    // Viewers of a still page get it again in the new format.
    if (this.latest) this.publish(this.latest.source);
  }

  /** The format to capture in. There is one capture, so base frames are derived from it when viewers are mixed. */
  captureFormat(forTiles: boolean): ImageFormat {
    if (!forTiles || this.baseFormat.format === 'png') return this.baseFormat;
    return this.motion.active ? { format: 'jpeg', quality: MOTION_QUALITY } : { format: 'png' };
  }

  publish(source: Source): void {
    this.latest = new Picture(++this.#seq, source);
    this.motion.observe(this.latest);
    this.emit('picture');
  }

  /** Drops a picture that no longer shows the page. */
  clear(): void {
    this.latest = undefined;
  }
}
