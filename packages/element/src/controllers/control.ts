import type { StreamClient } from '@browser-stream/client';
import type { ServerMessages } from '@browser-stream/protocol';
import { html, nothing } from 'lit';
import { announce } from '../events.js';
import { iconButton, words, type View } from '../views/parts.js';
import { Countdown } from './countdown.js';
import { find, type ClientController, type Host } from './host.js';

type Person = ServerMessages['control']['people'][number];

const MOST_FACES = 3;

/** Shows who holds control and who else is there, with the button to take over or hand back. */
export class ControlController implements ClientController {
  readonly #countdown: Countdown;
  #hostDrawsIt = false;
  #focusOnceHeld = false;
  #isLow = false;

  constructor(
    private readonly host: Host,
    private readonly focusPage: () => void,
  ) {
    this.#countdown = new Countdown(host);
    host.addController(this);
  }

  attach(client: StreamClient): void {
    client.on('control', (message) => {
      this.#hostDrawsIt = !announce(this.host, 'stream-control', {
        ...message,
        viewerId: client.latest.hello?.viewerId ?? 0,
        takeOver: () => client.takeOver(),
        handBack: () => client.handBack(),
      });
      this.host.requestUpdate();
    });
  }

  hostUpdated(): void {
    const { client, viewOnly } = this.host;
    if (!client?.holdsControl) return;
    // A holder who can do nothing would lock everyone else out.
    if (viewOnly) client.handBack();
    // Later, so that the input has been bound by then.
    else if (this.#focusOnceHeld) queueMicrotask(this.focusPage);
    this.#focusOnceHeld = false;
  }

  /** A click on a picture that takes no input yet leads to the button that changes that. */
  readonly noteClick = ({ target }: Event): void => {
    if (target instanceof HTMLCanvasElement && !this.host.client?.canControl)
      find(this.host, '.take')?.focus({ focusVisible: true, preventScroll: true } as FocusOptions);
  };

  /** All of it, for the toolbar or to lie over the picture. */
  render(isOverPicture: boolean): View {
    const parts = [this.renderPeople(), this.renderStatus(), this.renderButton()];
    if (parts.every((part) => part === nothing)) return nothing;
    const [people, status, button] = parts;
    // Over the picture it may cover the very thing that the person needs to click.
    const move = (): void => {
      this.#isLow = !this.#isLow;
      this.host.requestUpdate();
    };
    return html`<div class="control ${this.#isLow ? 'low' : ''}" part="control">
      ${people}<span class="who" role="status">${status}</span>${button}
      ${isOverPicture ? iconButton('move', 'move-this-bar', move) : nothing}
    </div>`;
  }

  renderStatus(): View {
    const { client } = this.host;
    const { control, handoff } = client?.latest ?? {};
    const holderId = (control ?? handoff?.request)?.holder ?? null;
    const left = this.#countdown.until(client?.holdsControl ? control?.returnsAt : undefined);
    if (holderId === null || this.#hostDrawsIt) return nothing;
    if (left) return html`${words('idle-warning')} <span aria-live="off">${left}</span>`;
    const holder = control?.people.find(({ id }) => id === holderId);
    let who = words('handoff-taken');
    if (client?.holdsControl) who = words('handoff-yours');
    else if (holder?.user) who = html`<bdi>${holder.user}</bdi> ${words('has-control')}`;
    let note;
    if (holder?.away) note = words('holder-away');
    else if (control?.agent === 'paused') note = words('agent-paused');
    else if (control?.agent === 'working') note = words('agent-working');
    return html`${who}${note ? html` · ${note}` : nothing}`;
  }

  renderButton(): View {
    const { client, viewOnly } = this.host;
    if (!client || viewOnly || this.#hostDrawsIt) return nothing;
    const { control, handoff } = client.latest;
    const holds = client.holdsControl;
    if (!holds && !(control?.mayTake ?? (handoff?.request && client.canControl))) return nothing;
    const takeOver = ({ detail: clicks }: MouseEvent): void => {
      this.#focusOnceHeld = client.takeOver() && clicks > 0;
    };
    return html`${
        holds && control?.returnsAt
          ? html`<button class="pill" part="button" @click=${takeOver}>${words('keep-control')}</button>`
          : nothing
      }<button class="pill take" part="button" @click=${holds ? () => client.handBack() : takeOver}>
        ${holds ? words('release') : words('take-over')}
      </button>`;
  }

  renderPeople(): View {
    const { control, hello } = this.host.client?.latest ?? {};
    const others = control?.people.filter(({ id }) => id !== hello?.viewerId) ?? [];
    if (!others.length || this.#hostDrawsIt) return nothing;
    const { language } = this.host;
    const nameOf = ({ id, user }: Person): string => user ?? language.label('viewer', { id });
    const label = language.label('also-here', { names: others.slice(0, 20).map(nameOf).join(', ') });
    const face = ({ id, user }: Person): View =>
      html`<span class=${id === control?.holder ? 'holder' : ''}>${user ? [...user][0].toUpperCase() : id}</span>`;
    return html`<span class="people" role="img" aria-label=${label} title=${label}>
      ${others.slice(0, MOST_FACES).map(face)}
      ${others.length > MOST_FACES ? html`<span>+${others.length - MOST_FACES}</span>` : nothing}
    </span>`;
  }
}
