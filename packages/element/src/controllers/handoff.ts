import type { StreamClient } from '@browser-stream/client';
import { html, nothing } from 'lit';
import { announce, type HandoffDetail } from '../events.js';
import { words, type View } from '../views/parts.js';
import { isInteractive, type ClientController, type Host } from './host.js';

/** Shows the agent's request for help, and who has control. */
export class HandoffController implements ClientController {
  #shown?: HandoffDetail;
  #pending = false;

  constructor(private readonly host: Host) {}

  attach(client: StreamClient): void {
    client.on('state', () => this.detach());
    client.on('handoff', ({ request }) =>
      this.#show({
        request,
        act: (action) => request && client.send({ type: 'handoff_action', id: request.id, action }),
      }),
    );
  }

  /** A host that draws its own must hear of the end too. A request that still stands comes again on reconnecting. */
  detach(): void {
    if (this.#pending) this.#show({ request: null, act: () => {} });
  }

  #show(detail: HandoffDetail): void {
    this.#pending = detail.request !== null;
    this.#shown = announce(this.host, 'stream-handoff', detail) ? detail : undefined;
    this.host.requestUpdate();
  }

  render(): View {
    return html`<div aria-live="assertive">${this.#shown?.request ? this.#renderRequest(this.#shown) : nothing}</div>`;
  }

  #renderRequest({ request, act }: HandoffDetail): View {
    const mine = request?.holder === this.host.client?.latest.hello?.viewerId;
    let who = words('handoff-waiting', 'Your help is needed');
    if (mine) who = words('handoff-yours', 'You have control');
    else if (request?.holder !== null) who = words('handoff-taken', 'Someone else has control');
    // "Let go" is there from the start. Adding it at the first press could move the picture before the release.
    return html`<div class="handoff" part="handoff">
      <span class="grow"
        ><small>${who}</small><span class="instructions" tabindex="0">${request?.instructions}</span></span
      >
      ${
        isInteractive(this.host)
          ? html`<span class="actions">
              <button part="button" aria-disabled=${!mine} @click=${() => act('release')}>
                ${words('release', 'Let go')}
              </button>
              <button part="button" @click=${() => act('decline')}>${words('decline', 'Decline')}</button>
              <button class="primary" part="button" @click=${() => act('done')}>${words('done', 'Done')}</button>
            </span>`
          : nothing
      }
    </div>`;
  }
}
