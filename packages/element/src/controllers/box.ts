import type { StreamClient } from '@browser-stream/client';
import { find, type ClientController, type Host } from './host.js';

// The list of tabs can change a little before or after the picture does.
const SETTLE_MS = 300;
// The bars shrink below the first height and grow again above the second, since they change the height themselves.
const [SHORT_BELOW, TALL_ABOVE] = [240, 340];

/** The element's own box: the natural size that it takes from the picture, and whether it is short of height. */
export class BoxController implements ClientController {
  isShort = false;
  #observer?: ResizeObserver;
  /** The tab whose picture shapes the box. A popup's is fitted into that. */
  #tabId?: string;
  #shape = '';
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly host: Host) {
    host.addController(this);
  }

  attach(client: StreamClient): void {
    this.#shape = '';
    client.on('frame', () => {
      if (!this.#shape) this.#follow(client);
      else if (this.#shapeOf(client) !== this.#shape) this.#timer ??= setTimeout(() => this.#follow(client), SETTLE_MS);
    });
  }

  detach(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  hostConnected(): void {
    const { host } = this;
    this.#observer = new ResizeObserver(() => {
      const isShort = host.clientHeight > 0 && host.clientHeight < (this.isShort ? TALL_ABOVE : SHORT_BELOW);
      if (isShort === this.isShort) return;
      this.isShort = isShort;
      requestAnimationFrame(() => host.requestUpdate());
    });
    this.#observer.observe(host);
  }

  hostDisconnected(): void {
    this.#observer?.disconnect();
  }

  #shapeOf({ frame }: StreamClient): string {
    return `${frame?.metadata.deviceWidth} ${frame?.width}/${frame?.height}`;
  }

  #follow(client: StreamClient): void {
    this.detach();
    const { frame, tabs, latest } = client;
    const active = tabs.find((tab) => tab.active)?.tabId;
    const isOtherTab = active !== this.#tabId && tabs.some(({ tabId }) => tabId === this.#tabId);
    if (!frame || (this.#shape && (isOtherTab || latest.navigation?.zoom))) return;
    this.#tabId = active;
    this.#shape = this.#shapeOf(client);
    const { style } = find(this.host, '.frame')!;
    style.setProperty('--_bs-shape', String(frame.width / frame.height));
    style.setProperty('--_bs-natural', `${frame.metadata.deviceWidth}px`);
  }
}
