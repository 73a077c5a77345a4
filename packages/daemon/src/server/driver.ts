import type { InputMessage } from '../browser/input.js';
import { LIMITS } from '../limits.js';
import { HeldInput } from './held-input.js';

const RELEASE_ALL = 'release all';

/** All of a tab's unanswered input. It outlasts its viewers, or one could pile up more by reconnecting. */
export interface Backlog {
  unanswered: number;
  /** Those that have a share in it. */
  drivers: Set<Driver>;
}

/**
 * One viewer's input on its way to one tab. The browser has a single queue for everybody's, so a flood waits here,
 * where another viewer's click can pass it.
 */
export class Driver {
  readonly #held = new HeldInput();
  #waiting: ({ message: InputMessage; weight: number } | typeof RELEASE_ALL)[] = [];
  #inBrowser = 0;
  #unanswered = 0;
  #warned = false;

  constructor(
    private readonly dispatch: (message: InputMessage) => Promise<unknown>,
    private readonly backlog: Backlog,
    private readonly warn: () => void,
  ) {}

  /** Passes a message on in order, or drops it if too much is unanswered. */
  push(message: InputMessage, weight: number): void {
    const isMove = message.eventType === 'mouseMoved' || message.eventType === 'touchMove';
    const limit = isMove ? LIMITS.unansweredMoves : LIMITS.unansweredInput;
    if (this.#unanswered < limit && this.backlog.unanswered < LIMITS.unansweredInputPerTab) {
      this.#count(weight);
      this.#waiting.push({ message, weight });
      this.#pump();
    } else if (!isMove) {
      if (!this.#warned) this.warn();
      this.#warned = true;
      // What was dropped may be the release of a key or button.
      this.release();
    }
  }

  /** Lets go of everything that is down, once what waits has gone. */
  release(): void {
    if (this.#waiting.at(-1) !== RELEASE_ALL) this.#waiting.push(RELEASE_ALL);
    this.#pump();
  }

  /** Sends all that waits, so that input which takes another route cannot pass it. */
  flush(): void {
    this.#pump(Infinity);
  }

  /** Drops all that waits. */
  discard(): void {
    if (!this.#waiting.length) return;
    for (const entry of this.#waiting.splice(0)) if (entry !== RELEASE_ALL) this.#count(-entry.weight);
    this.release();
  }

  #count(change: number): void {
    this.backlog.unanswered += change;
    this.#unanswered += change;
    this.backlog.drivers[this.#unanswered ? 'add' : 'delete'](this);
    if (!this.#unanswered) this.#warned = false;
  }

  #pump(most: number = LIMITS.inputInBrowser): void {
    while (this.#waiting.length && (this.#inBrowser < most || this.#waiting[0] === RELEASE_ALL)) {
      const entry = this.#waiting.shift()!;
      if (entry === RELEASE_ALL) this.#held.takeReleases().forEach((message) => void this.dispatch(message));
      else void this.#send(entry.message, entry.weight);
    }
  }

  async #send(message: InputMessage, weight: number): Promise<void> {
    this.#held.note(message);
    this.#inBrowser++;
    await this.dispatch(message);
    this.#inBrowser--;
    this.#count(-weight);
    this.#pump();
  }
}
