const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 10_000;
const STABLE_AFTER_MS = 10_000;

/** Waits that double while something keeps failing, and start over once it has held for a while. */
export class Backoff {
  #failures = 0;
  #triedAt = 0;

  nextMs(): number {
    if (Date.now() - this.#triedAt > STABLE_AFTER_MS) this.#failures = 0;
    const wait = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++);
    this.#triedAt = Date.now() + wait;
    return wait;
  }
}
