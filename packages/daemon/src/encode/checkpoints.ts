import type { Picture } from './picture.js';

/** A picture to send, and when a newer one will take its place, if one is waiting. */
export interface Checkpoint {
  picture: Picture;
  replacedAt: number;
}

/** Holds a feed's picture still between the ticks of a clock, so that slow viewers all go between the same pictures. */
export class Checkpoints {
  readonly #byInterval = new Map<number, { tick: number; picture: Picture }>();

  get pictures(): Picture[] {
    return [...this.#byInterval.values()].map(({ picture }) => picture);
  }

  take(intervalMs: number, latest: Picture, now: number): Checkpoint {
    const tick = Math.floor(now / intervalMs);
    if (this.#byInterval.get(intervalMs)?.tick !== tick) this.#byInterval.set(intervalMs, { tick, picture: latest });
    const { picture } = this.#byInterval.get(intervalMs)!;
    return { picture, replacedAt: picture === latest ? Infinity : (tick + 1) * intervalMs };
  }
}
