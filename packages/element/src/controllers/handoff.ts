import type { StreamClient } from '@browser-stream/client';
import { html, nothing } from 'lit';
import { announce, type HandoffDetail } from '../events.js';
import { words, type View } from '../views/parts.js';
import type { ControlController } from './control.js';
import { Countdown } from './countdown.js';
import { isInteractive, type ClientController, type Host } from './host.js';

/** Shows the agent's request for help, and the time that is left for it. */
export class HandoffController implements ClientController {
  #shown?: HandoffDetail;
  #pending = false;

  readonly #countdown: Countdown;

  constructor(
    private readonly host: Host,
    private readonly control: ControlController,
  ) {
    this.#countdown = new Countdown(host);
  }

  get isShown(): boolean {
    return Boolean(this.#shown?.request);
  }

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
    const status = this.control.renderStatus();
    const left = this.#countdown.until(request?.expiresAt);
    return html`<div class="handoff" part="handoff">
      <span class="grow">
        <small>
          ${left && html`<span role="timer" aria-live="off">${left} ${words('time-left')} ·</span>`}
          ${status === nothing ? words('handoff-waiting') : status}
        </small>
        <span class="instructions" tabindex="0">${request?.instructions}</span>
      </span>
      <span class="actions">
        ${this.control.renderPeople()} ${this.control.renderButton()}
        ${
          isInteractive(this.host)
            ? html`<button part="button" @click=${() => act('decline')}>${words('decline')}</button>
                <button class="primary" part="button" @click=${() => act('done')}>${words('done')}</button>`
            : nothing
        }
      </span>
    </div>`;
  }
}
