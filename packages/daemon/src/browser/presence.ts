import { EventEmitter } from 'node:events';

// As long as a browser's own transient activation, within which a page may open a picker or a popup.
const ACTIVE_MS = 5000;

/** Whether a person is driving right now. What the page does then is put down to them rather than to the agent. */
export class Presence extends EventEmitter<{ change: [] }> {
  #timer?: NodeJS.Timeout;
  #invited = false;

  get active(): boolean {
    return this.#invited || this.#timer !== undefined;
  }

  /** Notes a viewer's input. */
  touch(): void {
    if (this.#timer) return void this.#timer.refresh();
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.emit('change');
    }, ACTIVE_MS).unref();
    this.emit('change');
  }

  /** While the agent waits for a person, everything is theirs. */
  invite(invited: boolean): void {
    this.#invited = invited;
    this.emit('change');
  }
}
