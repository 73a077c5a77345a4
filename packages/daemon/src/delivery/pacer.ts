import type { Pacing } from '@browser-stream/protocol';
import type { Clock } from './clock.js';
import type { Link } from './link.js';

/** A picture ready for the wire. Acks name its `id`. */
export interface Packet {
  id: number;
  data: Uint8Array;
}

export interface PacketSource {
  /** Milliseconds until there is something to send: 0 for now, `Infinity` for not until the next `wake`. */
  dueInMs(): number;
  /** Makes a packet from the newest picture. It may find that nothing changed. Never rejects. */
  next(): Promise<Packet | undefined>;
}

export interface PacerSettings {
  pacing: Pacing;
  maxFps: number;
  paused: boolean;
}

/** Decides when one viewer gets its next picture. It holds none itself, so nothing queues. */
export class Pacer {
  #settings: PacerSettings = { pacing: 'push', maxFps: 0, paused: false };
  #busy = false;
  #stopped = false;
  #sentAt = -Infinity;
  #cancelTimer?: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly link: Link,
    private readonly source: PacketSource,
    /** `taken` is called once the socket has taken the data. */
    private readonly write: (data: Uint8Array, taken: () => void) => void,
  ) {}

  configure(change: Partial<PacerSettings>): void {
    const before = this.#settings;
    const { pacing = before.pacing, maxFps = before.maxFps, paused = before.paused } = change;
    // Pushed frames were never going to be acked.
    if (before.pacing === 'push' && pacing !== 'push') this.link.forget();
    this.#settings = { pacing, maxFps, paused };
    this.wake();
  }

  ack(id: number, heldMs?: number): void {
    this.link.acked(id, heldMs);
    this.wake();
  }

  stop(): void {
    this.#stopped = true;
    this.#cancelTimer?.();
  }

  /** Sends if everything allows it. Called whenever something that it depends on has changed. */
  wake(): void {
    this.#cancelTimer?.();
    const { pacing, maxFps, paused } = this.#settings;
    if (this.#busy || this.#stopped || paused || (pacing === 'ack' && !this.link.idle)) return;
    const linkWait = pacing === 'window' ? this.link.roomInMs : 0;
    const capWait = maxFps ? this.#sentAt + 1000 / maxFps - this.clock.now() : 0;
    const wait = Math.max(capWait, linkWait, this.source.dueInMs());
    if (wait <= 0) void this.#send();
    else if (wait < Infinity) this.#cancelTimer = this.clock.after(wait, () => this.wake());
  }

  async #send(): Promise<void> {
    this.#busy = true;
    const startedAt = this.clock.now();
    const packet = await this.source.next();
    const done = (): void => {
      this.#busy = false;
      this.wake();
    };
    if (!packet || this.#stopped) return done();
    this.#sentAt = startedAt;
    this.link.sent(packet.id, packet.data.length);
    this.write(packet.data, done);
  }
}
