import type { Viewport } from '../../browser/tabs/viewport.js';
import type { Size } from '../../size.js';
import type { Viewer } from '../viewer.js';

const SMALLEST = 100;

const clamp = (side: number, limit: number): number => Math.max(SMALLEST, Math.min(side, limit));

/** Sizes the page for the viewer that asked first. The next in line takes over when that one leaves or withdraws. */
export class Resize {
  readonly #wishes = new Map<Viewer, Size>();
  #applied?: Size;
  #applying = false;

  constructor(private readonly viewport: Viewport) {}

  /** A side of zero withdraws the wish. */
  request(viewer: Viewer, { width, height }: Size): Promise<void> {
    if (!width || !height) return this.withdraw(viewer);
    const { largest } = this.viewport;
    this.#wishes.set(viewer, { width: clamp(width, largest.width), height: clamp(height, largest.height) });
    return this.#apply();
  }

  withdraw(viewer: Viewer): Promise<void> {
    this.#wishes.delete(viewer);
    return this.#apply();
  }

  /** One resize runs at a time, always to the newest wish, however fast they come. */
  async #apply(): Promise<void> {
    const [wish] = this.#wishes.values();
    if (this.#applying || wish === this.#applied) return;
    this.#applying = true;
    await this.viewport.setForViewer((this.#applied = wish));
    this.#applying = false;
    await this.#apply();
  }
}
