import type { ReactiveController } from 'lit';
import type { Host } from './host.js';

// Keys that come closer together than this are one run of typing.
const PAUSE_MS = 700;
const STAY_EVERY_MS = 1000;

const isIn = (selector: string, event: Event): boolean =>
  event.composedPath().some((node) => node instanceof Element && node.matches(selector));

/** Knows whether the person is in the middle of typing, so that nothing takes the rest of their keys. */
export class TypingController implements ReactiveController {
  #timer?: ReturnType<typeof setTimeout>;
  #stayedAt = -Infinity;

  constructor(private readonly host: Host) {
    host.addController(this);
    host.addEventListener('keydown', (event) => this.#noteKey(event), { capture: true });
  }

  get isTyping(): boolean {
    return this.#timer !== undefined;
  }

  hostDisconnected(): void {
    this.#set(false);
  }

  #noteKey(event: KeyboardEvent): void {
    const { key, timeStamp } = event;
    // Enter ends a run, so a dialog that it opens is ready at once. On the frame of a dialog that interrupted the run, it does not.
    if (key.length === 1 || key === 'Process' || key === 'Backspace') this.#set(true);
    else if (key === 'Tab' || key === 'Escape' || (key === 'Enter' && (isIn('form', event) || !isIn('.prompt', event))))
      this.#set(false);
    // The server sees none of these keys, and would move an idle viewer to the agent's tab.
    if (isIn('.toolbar, .prompt, .menu, .sheet', event) && timeStamp - this.#stayedAt > STAY_EVERY_MS) {
      this.#stayedAt = timeStamp;
      this.host.client?.send({ type: 'stay' });
    }
  }

  #set(typing: boolean): void {
    if (this.isTyping && !typing) this.host.requestUpdate();
    clearTimeout(this.#timer);
    this.#timer = typing ? setTimeout(() => this.#set(false), PAUSE_MS) : undefined;
  }
}
