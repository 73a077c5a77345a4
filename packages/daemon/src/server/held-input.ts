import type { InputMessage } from '../browser/input.js';

// More than any keyboard can hold down, so that made-up key names cannot fill memory.
const MOST_HELD = 64;

/** The keys, buttons and touches that one viewer has down. */
export class HeldInput {
  readonly #releases = new Map<string, InputMessage>();
  readonly #touches = new Set<number>();

  note(message: InputMessage): void {
    switch (message.type) {
      case 'input_keyboard': {
        const { eventType, key, code, windowsVirtualKeyCode } = message;
        const name = `key ${code || key}`;
        if (eventType === 'keyUp') this.#releases.delete(name);
        else if (eventType !== 'char' && name.length < 64)
          this.#hold(name, {
            type: message.type,
            eventType: 'keyUp',
            key: key?.slice(0, 64),
            code,
            windowsVirtualKeyCode,
          });
        return;
      }
      case 'input_mouse': {
        const { eventType, button = 'left', x, y } = message;
        if (eventType === 'mouseReleased') this.#releases.delete(button);
        if (eventType === 'mousePressed')
          this.#hold(button, { type: message.type, eventType: 'mouseReleased', button, x, y });
        for (const release of this.#releases.values())
          if (release.type === 'input_mouse') Object.assign(release, { x, y });
        return;
      }
      case 'input_touch': {
        const { eventType, touchPoints } = message;
        const ids = touchPoints.map(({ id }, index) => id ?? index);
        if (eventType === 'touchCancel' || (eventType === 'touchEnd' && !ids.length)) this.#touches.clear();
        else if (eventType === 'touchEnd') ids.forEach((id) => this.#touches.delete(id));
        else if (this.#touches.size < MOST_HELD) ids.forEach((id) => this.#touches.add(id));
      }
    }
  }

  /** The messages that let go of everything. */
  takeReleases(): InputMessage[] {
    const releases = [...this.#releases.values()].reverse();
    if (this.#touches.size) releases.push({ type: 'input_touch', eventType: 'touchCancel', touchPoints: [] });
    this.#releases.clear();
    this.#touches.clear();
    return releases;
  }

  #hold(name: string, release: InputMessage): void {
    if (this.#releases.size < MOST_HELD) this.#releases.set(name, release);
  }
}
