import { sniffImage, type Copy, type Patch } from '@browser-stream/protocol';
import type { Renderer, Update } from './renderer.js';
import { VideoFrames } from './video-frames.js';

async function decodeImage({ data, width, height }: Pick<Patch, 'data' | 'width' | 'height'>): Promise<ImageBitmap> {
  const header = sniffImage(data);
  // Checked first, since a few bytes can claim a size that takes gigabytes to decode.
  if (header?.width !== width || header.height !== height) throw new Error('an image does not fit its box');
  // A blob is decoded off the main thread.
  return createImageBitmap(new Blob([data], { type: `image/${header.format}` }), { colorSpaceConversion: 'none' });
}

/** Paints whole images, tiles and video on a 2D canvas, which it sizes to the picture. */
export class CanvasRenderer implements Renderer {
  readonly accepts: readonly ('tiles' | 'video')[] = VideoFrames.supported ? ['tiles', 'video'] : ['tiles'];
  readonly heedsMatrix: boolean = true;
  readonly #context: CanvasRenderingContext2D;
  readonly #video = new VideoFrames();
  #previous?: OffscreenCanvas;
  #releases = 0;

  constructor(canvas: HTMLCanvasElement | OffscreenCanvas) {
    const context = (canvas as HTMLCanvasElement).getContext('2d');
    if (!context) throw new TypeError('This canvas already has a context that is not 2D. Give the renderer a new one.');
    this.#context = context;
  }

  /** Everything is decoded before anything is drawn, so an update is painted whole or not at all. */
  async render(update: Update): Promise<void> {
    const releases = this.#releases;
    const boxes = update.kind === 'image' ? [{ ...update, x: 0, y: 0 }] : update.patches;
    if (update.kind !== 'video') this.#video.close();
    const results = await Promise.allSettled<ImageBitmap | VideoFrame>(
      update.kind === 'video' ? [this.#video.decode(update)] : boxes.map(decodeImage),
    );
    try {
      const images = results.map((result) => {
        if (result.status === 'rejected') throw result.reason;
        return result.value;
      });
      // The canvas may belong to another client by now.
      if (releases !== this.#releases) return;
      this.#fit(update);
      if (update.kind === 'tiles') this.#copy(update.copies);
      boxes.forEach(({ x, y, width, height }, index) => this.#context.drawImage(images[index], x, y, width, height));
    } finally {
      for (const result of results) if (result.status === 'fulfilled') result.value.close();
    }
  }

  /** A browser takes a canvas's memory away when the graphics process restarts or runs short. */
  attach(repaint: () => void): void {
    this.#context.canvas.oncontextrestored = repaint;
  }

  release(): void {
    this.#releases++;
    this.#video.close();
    this.#previous = undefined;
  }

  #fit(update: Update): void {
    const { canvas } = this.#context;
    if (canvas.width === update.width && canvas.height === update.height) return;
    if (update.kind !== 'image' && !update.key) throw new Error('it builds on a picture of another size');
    canvas.width = update.width;
    canvas.height = update.height;
  }

  /** Every copy reads the previous picture, so several cannot be applied in place one after another. */
  #copy(copies: Copy[]): void {
    let source: CanvasImageSource = this.#context.canvas;
    if (copies.length > 1) {
      const { width, height } = source;
      if (this.#previous?.width !== width || this.#previous.height !== height)
        this.#previous = new OffscreenCanvas(width, height);
      this.#previous.getContext('2d')?.drawImage(source, 0, 0);
      source = this.#previous;
    }
    for (const { fromX, fromY, x, y, width, height } of copies)
      this.#context.drawImage(source, fromX, fromY, width, height, x, y, width, height);
  }
}
