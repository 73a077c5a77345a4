import type { Host } from './host.js';

/** Formats the time that is left, and has the element drawn again when that changes. */
export class Countdown {
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly host: Host) {}

  /** `at` is on the server's clock. */
  until(at: number | undefined): string | undefined {
    const { host } = this;
    clearTimeout(this.#timer);
    if (at === undefined || !host.client) return undefined;
    const leftMs = Math.max(0, at - host.client.serverTime);
    if (leftMs && host.isConnected) this.#timer = setTimeout(() => host.requestUpdate(), (leftMs % 1000) + 10);
    const seconds = Math.ceil(leftMs / 1000);
    const [hours, ...rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
    const padded = rest.map((part) => String(part).padStart(2, '0')).join(':');
    return hours ? `${hours}:${padded}` : padded.replace(/^0/, '');
  }
}
