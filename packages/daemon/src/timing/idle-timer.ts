import type { Clock } from './clock.js';

/** Calls back once nothing has touched it for `timeoutMs`. With a timeout of 0 it never does. */
export class IdleTimer {
  #touchedAt: number;
  #cancel?: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly timeoutMs: number,
    private readonly isBusy: () => boolean,
    private readonly onIdle: () => void,
  ) {
    this.#touchedAt = clock.now();
  }

  start(): void {
    this.touch();
    if (this.timeoutMs > 0) this.#check();
  }

  touch(): void {
    this.#touchedAt = this.clock.now();
  }

  stop(): void {
    this.#cancel?.();
  }

  #check(): void {
    if (this.isBusy()) this.touch();
    const left = this.#touchedAt + this.timeoutMs - this.clock.now();
    if (left > 0) this.#cancel = this.clock.after(left, () => this.#check());
    else this.onIdle();
  }
}
