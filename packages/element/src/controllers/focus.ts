import type { ReactiveController } from 'lit';
import { find, type Host } from './host.js';

/** Keeps the keyboard in the viewer when the button that it was on goes away, as Done and Try again do once pressed. */
export class FocusController implements ReactiveController {
  #focused: HTMLElement | null = null;

  constructor(private readonly host: Host) {
    host.addController(this);
  }

  hostUpdate(): void {
    // Not after a tap, where the focus would raise a phone's keyboard.
    this.#focused = find(this.host, ':is(button, a):focus-visible');
  }

  hostUpdated(): void {
    if (this.#focused?.isConnected === false && !this.host.matches(':focus-within')) this.host.focus();
  }
}
