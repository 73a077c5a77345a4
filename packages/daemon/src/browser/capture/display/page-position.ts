import { setTimeout as sleep } from 'node:timers/promises';
import type { FrameMetadata } from '@browser-stream/protocol';
import type { Cdp } from '../../cdp.js';

export type Position = Pick<FrameMetadata, 'scrollOffsetX' | 'scrollOffsetY' | 'pageScaleFactor'>;

const EVERY_MS = 120;

/** Pixels do not say how far a page is scrolled or pinched, so the page is asked while they change, and once after. */
export class PagePosition {
  #isAsking = false;
  #isStale = false;

  /** `isFinal` says that nothing has moved since the page was asked, so no picture will follow. */
  constructor(
    private readonly cdp: Cdp,
    private readonly report: (position: Position, isFinal: boolean) => void,
  ) {}

  async refresh(): Promise<void> {
    this.#isStale = true;
    if (this.#isAsking) return;
    this.#isAsking = true;
    while (this.#isStale) {
      await sleep(EVERY_MS, undefined, { ref: false });
      this.#isStale = false;
      const view = (await this.cdp.attempt('Page.getLayoutMetrics'))?.cssVisualViewport;
      if (view)
        this.report(
          { scrollOffsetX: view.pageX, scrollOffsetY: view.pageY, pageScaleFactor: view.scale },
          !this.#isStale,
        );
    }
    this.#isAsking = false;
  }
}
