const WINDOW_MS = 1000;

/** A sum over the last second. */
export class Meter {
  readonly #samples: { at: number; amount: number }[] = [];

  get perSecond(): number {
    this.#expire();
    return this.#samples.reduce((total, { amount }) => total + amount, 0);
  }

  add(amount: number): void {
    this.#expire();
    this.#samples.push({ at: performance.now(), amount });
  }

  #expire(): void {
    const oldest = performance.now() - WINDOW_MS;
    while (this.#samples[0]?.at <= oldest) this.#samples.shift();
  }
}
