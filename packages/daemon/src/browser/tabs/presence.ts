import { Emitter } from '../../emitter.js';
import { within } from '../../timing/within.js';
import type { Tab } from './tab.js';
import type { World } from './worlds.js';

// As long as a browser's own transient activation, within which a page may open a picker or a popup.
const ACTIVE_MS = 5000;
// A hung frame never confirms that it was told, and must not keep input from the others.
const TELL_WAIT_MS = 1000;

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

/** Keeps the page script in each frame told of whether a person is acting. */
export function sharePresence({ presence, worlds, input, log }: Tab): void {
  const tell = (world: World): Promise<unknown> =>
    world.call('setPersonIsActing', presence.active).catch(log.unlessGone('telling a frame of a person'));
  worlds.on('added', (world) => presence.active && tell(world));
  presence.on('change', () => {
    const told = Promise.all(worlds.all.map(tell));
    if (presence.active) input.beforeNextAction('tell the frames', () => within(TELL_WAIT_MS, told));
  });
}
