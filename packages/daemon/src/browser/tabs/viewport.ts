import { LIMITS } from '../../limits.js';
import type { Size } from '../../size.js';
import { within } from '../../timing/within.js';
import type { TabList } from './tab-list.js';
import type { Tab } from './tab.js';

export const DEFAULT_VIEWPORT: Size = { width: 1280, height: 720 };

const APPLY_WAIT_MS = 2000;

/** The size that we impose on every tab, if any. It also keeps each tab's own `size` true. */
export class Viewport {
  /** The limit counts device pixels, so it is lower at a higher scale. */
  readonly largest: Size;
  #configured?: Size;
  #requested?: Size;
  #imposedAt = 0;
  /** The size that each zoomed tab had before. */
  readonly #unzoomed = new WeakMap<Tab, Size | undefined>();

  constructor(
    private readonly tabs: TabList,
    configured: Size | undefined,
    private readonly scale: number,
  ) {
    this.largest = {
      width: Math.floor(LIMITS.viewportWidth / scale),
      height: Math.floor(LIMITS.viewportHeight / scale),
    };
    if (configured) this.#check(configured);
    this.#configured = configured;
    tabs.on('added', (tab) => {
      // The agent may resize the page, and pictures are the only word of that.
      tab.screencast.on('picture', ({ metadata: { deviceWidth: width, deviceHeight: height, timestamp } }) => {
        if (timestamp > this.#imposedAt) tab.setSize({ width, height });
      });
      tab.on('zoomed', () => {
        if (!this.#unzoomed.has(tab)) this.#unzoomed.set(tab, tab.size);
        this.#imposedAt = Date.now();
        return this.#apply(tab);
      });
      return this.imposed ? this.#apply(tab) : this.#measure(tab);
    });
  }

  get imposed(): Size | undefined {
    return this.#requested ?? this.#configured;
  }

  /** Sets the size at the owner's command. */
  async set(size: Size): Promise<void> {
    this.#check(size);
    this.#configured = size;
    await this.setForViewer(undefined);
  }

  /** Lets a viewer's size stand in for the configured one, until it is called with none. */
  async setForViewer(size: Size | undefined): Promise<void> {
    this.#requested = size;
    this.#imposedAt = Date.now();
    await within(APPLY_WAIT_MS, Promise.all(this.tabs.all.map((tab) => this.#apply(tab))));
  }

  #check({ width, height }: Size): void {
    const fits = (side: number, limit: number): boolean => Number.isInteger(side) && side >= 1 && side <= limit;
    const { width: widest, height: tallest } = this.largest;
    if (fits(width, widest) && fits(height, tallest)) return;
    throw new RangeError(
      `A viewport of ${width}x${height} is out of range. Use whole numbers from 1x1 to ${widest}x${tallest}.`,
    );
  }

  async #apply(tab: Tab): Promise<void> {
    const { zoom } = tab;
    if (zoom === 1) this.#unzoomed.delete(tab);
    // Clearing our override would also clear the one that Playwright holds for a borrowed page.
    const full = this.imposed ?? tab.page.viewportSize() ?? this.#unzoomed.get(tab);
    if (!full) return void (await tab.cdp.attempt('Emulation.clearDeviceMetricsOverride'));
    // CDP has no page zoom. To the page it is fewer CSS pixels at a higher ratio, which leaves an agent's clicks true.
    const size = {
      width: Math.min(this.largest.width, Math.ceil(full.width / zoom)),
      height: Math.min(this.largest.height, Math.ceil(full.height / zoom)),
    };
    const deviceScaleFactor = zoom === 1 ? 0 : zoom * this.scale;
    tab.setSize(size);
    // Sites take a page that is larger than its screen for a robot's.
    const screen = { screenWidth: Math.max(full.width, size.width), screenHeight: Math.max(full.height, size.height) };
    await tab.cdp.attempt('Emulation.setDeviceMetricsOverride', {
      ...size,
      ...screen,
      deviceScaleFactor,
      mobile: false,
    });
  }

  async #measure(tab: Tab): Promise<void> {
    const known = tab.page.viewportSize();
    if (known) return tab.setSize(known);
    const expression = '[innerWidth, innerHeight].map((side) => Math.round(side * visualViewport.scale))';
    const answer = await tab.cdp.attempt('Runtime.evaluate', { expression, returnByValue: true });
    const [width, height] = Array.isArray(answer?.result.value) ? answer.result.value : [];
    if (width > 0 && height > 0) tab.setSize({ width: Number(width), height: Number(height) });
  }
}
