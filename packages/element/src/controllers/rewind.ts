import type { StreamClient } from '@browser-stream/client';
import { html, nothing } from 'lit';
import { words, type View } from '../views/parts.js';
import { say } from '../views/say.js';
import { formatTime } from '../views/time.js';
import type { ClientController, Host } from './host.js';

const STEP_MS = 500;

/** The timeline of a stream that keeps history. The server sends the past as it does the present. */
export class RewindController implements ClientController {
  /** Where the person has dragged to. The server's answers lag behind a drag. */
  #askedFor?: number;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly host: Host) {}

  attach(client: StreamClient): void {
    client.on('timeline', () => this.host.requestUpdate());
  }

  render(): View {
    const { host } = this;
    const { client } = host;
    const timeline = client?.latest.timeline;
    clearTimeout(this.#timer);
    if (!client || !timeline) return nothing;
    this.#timer = setTimeout(() => host.requestUpdate(), 1000);
    const { at, since, keptMs, marks, isGap } = timeline;
    const now = client.serverTime;
    const look = (time?: number): unknown => client.send({ type: 'rewind', at: (this.#askedFor = time) });
    const stepsAgo = (time: number): number => Math.round((time - now) / STEP_MS);
    return html`<div class="timeline row ${at ? 'past' : ''}" part="timeline">
      <input
        type="range"
        list="marks"
        aria-label=${say('rewind')}
        min=${Math.min(-1, stepsAgo(Math.max(since, now - keptMs)))}
        max="0"
        .value=${at ? stepsAgo(this.#askedFor ?? at) : 0}
        @input=${({ target }: { target: HTMLInputElement }) => look(target.valueAsNumber ? now + target.valueAsNumber * STEP_MS : undefined)}
      />
      <datalist id="marks">${marks.map((time) => html`<option>${stepsAgo(time)}</option>`)}</datalist>
      <p>
        <span role="status">${at && words(isGap ? 'not-recorded' : 'looking-back')}</span>
        ${at && html`<bdi>−${formatTime(Math.max(0, now - at))}</bdi>`}
      </p>
      <button class="pill" part="button" ?disabled=${!at} @click=${() => look()}>${words('go-live')}</button>
    </div>`;
  }
}
