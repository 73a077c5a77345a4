import type { StreamClient } from '@browser-stream/client';
import type { ServerMessages } from '@browser-stream/protocol';
import { html, nothing } from 'lit';
import { iconButton, type View } from '../views/parts.js';
import { say } from '../views/say.js';
import { find, isInteractive, type ClientController, type Host } from './host.js';

/** The bar for finding text in the page. */
export class FindController implements ClientController {
  isOpen = false;
  #text = '';
  #found?: ServerMessages['found'];

  constructor(private readonly host: Host) {}

  attach(client: StreamClient): void {
    client.on('found', (found) => {
      this.#found = found;
      this.host.requestUpdate();
    });
    // The count was for another page.
    client.on('url', () => (this.#found = undefined));
  }

  open(): void {
    this.isOpen = true;
    this.host.requestUpdate();
    void this.host.updateComplete.then(() => {
      const input = find<HTMLInputElement>(this.host, '.find input');
      input?.focus();
      input?.select();
    });
    this.search(0);
  }

  readonly close = (): void => {
    this.isOpen = false;
    this.host.client?.send({ type: 'find', text: '', step: 0 });
    this.host.requestUpdate();
    this.host.focus();
  };

  search(step: -1 | 0 | 1): void {
    this.host.client?.send({ type: 'find', text: this.#text, step });
  }

  render(): View {
    if (!this.isOpen || !isInteractive(this.host)) return nothing;
    const { count = 0, index = 0, text } = this.#found ?? {};
    return html`<div class="card find" part="find" role="search" @keydown=${this.#onKey}>
      <input
        aria-label=${say('find')}
        maxlength="1000"
        autocomplete="off"
        .value=${this.#text}
        @input=${this.#onInput}
      />
      <small role="status">${text ? `${count && index + 1}/${count}` : ''}</small>
      ${iconButton('up', 'previous-match', () => this.search(-1), !count)}
      ${iconButton('down', 'next-match', () => this.search(1), !count)} ${iconButton('close', 'close', this.close)}
    </div>`;
  }

  readonly #onInput = ({ target }: Event): void => {
    this.#text = (target as HTMLInputElement).value;
    this.search(0);
  };

  readonly #onKey = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === 'Escape') this.close();
    else if (event.key === 'Enter' && event.target instanceof HTMLInputElement) this.search(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  };
}
