/** A token bucket: `burst` at once, refilled at `perSecond`. */
export class RateLimit {
  #left: number;
  #at: number;

  constructor(
    private readonly perSecond: number,
    private readonly burst: number,
    private readonly clock: { now(): number } = performance,
  ) {
    this.#left = burst;
    this.#at = clock.now();
  }

  /** Spends even past zero, and returns how many milliseconds it will take to get out of debt. */
  spend(amount: number): number {
    const now = this.clock.now();
    this.#left = Math.min(this.burst, this.#left + ((now - this.#at) * this.perSecond) / 1000) - amount;
    this.#at = now;
    return Math.max(0, (-this.#left * 1000) / this.perSecond);
  }

  /** Spends only if the bucket is not in debt, and returns whether it did. */
  take(amount: number): boolean {
    if (this.spend(0) > 0) return false;
    this.spend(amount);
    return true;
  }
}
