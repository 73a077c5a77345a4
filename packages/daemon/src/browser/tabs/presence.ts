import { Emitter } from '../../emitter.js';

// As long as a browser's own transient activation, within which a page may open a picker or a popup.
const ACTIVE_MS = 5000;

/** Whether a person is acting in a tab right now. What the page does then is put down to them and not to the agent. */
export class Presence extends Emitter<{ change: [] }> {
  #timer?: NodeJS.Timeout;
  #invited = false;

  get active(): boolean {
    return this.#invited || this.#timer !== undefined;
  }

  /** Notes a viewer's input. */
  touch(): void {
    if (this.#timer) return void this.#timer.refresh();
    this.#change(() => {
      this.#timer = setTimeout(() => this.#change(() => (this.#timer = undefined)), ACTIVE_MS).unref();
    });
  }

  /** While the agent waits for a person, everything that happens is theirs. */
  invite(invited: boolean): void {
    this.#change(() => (this.#invited = invited));
  }

  #change(apply: () => unknown): void {
    const before = this.active;
    apply();
    if (this.active !== before) this.emit('change');
  }
}
