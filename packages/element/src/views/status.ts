import type { StreamClient } from '@browser-stream/client';
import { html, nothing } from 'lit';
import type { ConnectionController } from '../controllers/connection.js';
import type { LabelKey } from '../messages/messages.js';
import { icon, words, type View } from './parts.js';
import { originalOf, reportOf, say, sayReport } from './say.js';

/** What stands between the person and a live picture, if anything. */
export function obstacleOf({
  state,
  error,
  client,
  ratio,
}: ConnectionController): { slot: LabelKey; busy: boolean } | undefined {
  if (state === 'idle') return { slot: 'idle', busy: false };
  if (error?.code === 'finished') return { slot: 'finished', busy: false };
  if (state === 'closed') return { slot: 'closed', busy: false };
  if (state === 'reconnecting') return { slot: 'reconnecting', busy: true };
  if (state === 'connecting' && error) return { slot: 'failed', busy: false };
  if (client?.status?.connected === false) return { slot: 'waiting', busy: true };
  const { mode, tabId } = client?.latest.watching ?? {};
  if (mode === 'pinned' && !tabId) return { slot: 'tab-closed', busy: false };
  return state === 'connecting' || !ratio ? { slot: 'connecting', busy: true } : undefined;
}

export function recordingView(client: StreamClient | undefined): View {
  return client?.status?.recording
    ? html`<span class="recording" part="recording">${words('recording')}</span>`
    : nothing;
}

export function roleView(client: StreamClient | undefined): View {
  return client?.latest.hello?.role === 'view'
    ? html`<span class="badge" part="view-only">${words('view-only')}</span>`
    : nothing;
}

export function statusView(connection: ConnectionController): View {
  const { state, error, client } = connection;
  const obstacle = obstacleOf(connection);
  const failed = obstacle && !obstacle.busy && state !== 'idle' && obstacle.slot !== 'finished';
  return html`<div class=${obstacle ? 'veil status' : 'hidden'} part="status" role="status">
    ${
      obstacle
        ? html`<slot name=${obstacle.slot}>
            <div class="card ${failed || error?.code === 'finished' ? '' : 'quiet'}">
              ${obstacle.busy ? html`<span class="spinner"></span>` : failed ? icon('warning') : nothing}
              <strong
                >${say(obstacle.slot === 'closed' && error?.code === 'refused' ? 'refused' : obstacle.slot)}</strong
              >
              ${error && html`<p title=${originalOf(reportOf(error))}>${sayReport(reportOf(error))}</p>`}
              ${failed && client && state !== 'live' ? html`<button part="button" @click=${() => client.reconnect()}>${words('retry')}</button>` : nothing}
            </div>
          </slot>`
        : words('live')
    }
  </div>`;
}
