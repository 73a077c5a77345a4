import type { ClientMessage, ServerMessages, UrlSettings } from '@browser-stream/protocol';

// As long as the server keeps a busy person on their tab.
const BUSY_MS = 5000;

/** The tab that a viewer is on, so that a new connection does not carry a person's typing into another. */
export class Place {
  #watching?: ServerMessages['watching'];
  #typedAt = -Infinity;

  noteWatching(message: ServerMessages['watching']): void {
    this.#watching = message;
  }

  noteSent({ type }: ClientMessage): void {
    if (type === 'input_keyboard' || type === 'input_text' || type === 'stay') this.#typedAt = Date.now();
  }

  toResume(): Pick<UrlSettings, 'tab' | 'tabMode'> {
    const { mode, tabId } = this.#watching ?? {};
    const stays = mode === 'chosen' || (mode === 'following' && Date.now() - this.#typedAt < BUSY_MS);
    return stays && tabId ? { tab: tabId, tabMode: mode } : {};
  }
}
