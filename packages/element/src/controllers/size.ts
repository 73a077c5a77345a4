import type { StreamClient } from '@browser-stream/client';
import { find, isInteractive, type ClientController, type Host } from './host.js';

const SETTLE_MS = 150;

/** Measures the room for the picture, and with `fit="resize"` asks for a remote viewport of that size. */
export class SizeController implements ClientController {
  #observer?: ResizeObserver;
  #timer?: ReturnType<typeof setTimeout>;
  #size?: { width: number; height: number };
  #asked = '0x0';

  constructor(
    private readonly host: Host,
    private readonly wantsResize: () => boolean,
    private readonly magnification: () => number,
  ) {
    host.addController(this);
  }

  /** In device pixels. */
  get viewSize(): { width: number; height: number } | undefined {
    const { width, height } = (this.#size ??= this.#measure());
    const density = devicePixelRatio * Math.ceil(this.magnification());
    return width && height ? { width: Math.ceil(width * density), height: Math.ceil(height * density) } : undefined;
  }

  attach(client: StreamClient): void {
    client.on('hello', () => (this.#asked = '0x0'));
  }

  hostUpdated(): void {
    const { host } = this;
    if (!this.#observer && host.isConnected) {
      this.#observer = new ResizeObserver(() => {
        // At once, so that an open list stays with its control.
        host.requestUpdate();
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => {
          const size = this.#measure();
          // An element that is hidden for a while keeps the page at its size.
          if (size.width && size.height) this.#size = size;
          host.requestUpdate();
        }, SETTLE_MS);
      });
      this.#observer.observe(find(host, '.stage')!);
    }
    // A size of zero gives the viewport back.
    const { width = 0, height = 0 } = (this.wantsResize() && isInteractive(host) && this.#size) || {};
    const wanted = `${width}x${height}`;
    if (wanted !== this.#asked && host.client?.send({ type: 'resize', width, height })) this.#asked = wanted;
  }

  hostDisconnected(): void {
    clearTimeout(this.#timer);
    this.#observer?.disconnect();
    this.#observer = undefined;
  }

  #measure(): { width: number; height: number } {
    const stage = find(this.host, '.stage');
    return { width: stage?.clientWidth ?? 0, height: stage?.clientHeight ?? 0 };
  }
}
