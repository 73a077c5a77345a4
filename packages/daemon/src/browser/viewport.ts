import { EventEmitter } from 'node:events';
import { ignore, within } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Size } from '../size.js';
import type { Tab } from './tab.js';
import type { Tabs } from './tabs.js';

export const DEFAULT_VIEWPORT: Size = { width: 1280, height: 720 };

/** The size of the page: the one that we impose, if any, and the one that it really has. */
export class Viewport extends EventEmitter<{ change: [] }> {
  size: Size;
  /** The limit counts device pixels, so it is lower at a higher scale. */
  readonly largest: Size;
  #configured?: Size;
  #lent?: Size;
  #imposedAt = 0;

  constructor(
    private readonly tabs: Tabs,
    configured: Size | undefined,
    scale: number,
  ) {
    super();
    this.largest = {
      width: Math.floor(LIMITS.viewportWidth / scale),
      height: Math.floor(LIMITS.viewportHeight / scale),
    };
    if (configured) this.#check(configured);
    this.#configured = configured;
    this.size = configured ?? DEFAULT_VIEWPORT;
    tabs.on('added', (tab) => this.#imposed && void this.#apply(tab));
    tabs.on('active', (tab) => tab && !this.#imposed && void this.#measure(tab));
  }

  get #imposed(): Size | undefined {
    return this.#lent ?? this.#configured;
  }

  /** Sets the size at the owner's command. */
  async set(size: Size): Promise<void> {
    this.#check(size);
    this.#configured = size;
    await this.lend(undefined);
  }

  /** Lets a viewer's size stand in for the configured one, until it is called with none. */
  async lend(size: Size | undefined): Promise<void> {
    this.#lent = size;
    this.#imposedAt = Date.now();
    if (this.#imposed) this.#update(this.#imposed);
    await within(2000, Promise.all(this.tabs.all.map((tab) => this.#apply(tab))));
  }

  /** Takes the size from a picture, since the agent may have resized the page. */
  observe(size: Size, capturedAt: number): void {
    if (capturedAt > this.#imposedAt) this.#update(size);
  }

  #check({ width, height }: Size): void {
    const fits = (side: number, limit: number): boolean => Number.isInteger(side) && side >= 1 && side <= limit;
    const { width: widest, height: tallest } = this.largest;
    if (fits(width, widest) && fits(height, tallest)) return;
    throw new RangeError(
      `A viewport of ${width}x${height} is out of range. Use whole numbers from 1x1 to ${widest}x${tallest}.`,
    );
  }

  #update({ width, height }: Size): void {
    if (width === this.size.width && height === this.size.height) return;
    this.size = { width, height };
    this.emit('change');
  }

  async #apply({ cdp, page }: Tab): Promise<void> {
    // Clearing our override would also clear the one that Playwright holds for a borrowed page.
    const size = this.#imposed ?? page.viewportSize();
    await (
      size
        ? cdp.send('Emulation.setDeviceMetricsOverride', { ...size, deviceScaleFactor: 0, mobile: false })
        : cdp.send('Emulation.clearDeviceMetricsOverride')
    ).catch(ignore);
  }

  async #measure(tab: Tab): Promise<void> {
    const known = tab.page.viewportSize();
    if (known) return this.#update(known);
    const expression = '[innerWidth, innerHeight].map((side) => Math.round(side * visualViewport.scale))';
    const answer = await tab.cdp.send('Runtime.evaluate', { expression, returnByValue: true }).catch(ignore);
    const [width, height] = Array.isArray(answer?.result.value) ? answer.result.value : [];
    if (tab === this.tabs.active && width > 0 && height > 0)
      this.#update({ width: Number(width), height: Number(height) });
  }
}
