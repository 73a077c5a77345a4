import type { StreamClient } from '@browser-stream/client';
import { html, nothing } from 'lit';
import type { ConnectionController } from '../controllers/connection.js';
import { icon, words, type View } from './parts.js';

/** What stands between the person and a live picture, if anything. */
export function obstacleOf({
  state,
  error,
  client,
  ratio,
}: ConnectionController): { slot: string; title: string; busy: boolean } | undefined {
  if (state === 'idle') return { slot: 'idle', title: 'No stream', busy: false };
  if (error?.code === 'finished') return { slot: 'finished', title: 'Finished', busy: false };
  if (state === 'closed')
    return { slot: 'closed', title: error?.code === 'refused' ? 'Access refused' : 'Disconnected', busy: false };
  if (state === 'reconnecting') return { slot: 'reconnecting', title: 'Reconnecting…', busy: true };
  if (state === 'connecting' && error) return { slot: 'failed', title: 'Cannot connect', busy: false };
  if (client?.status?.connected === false) return { slot: 'waiting', title: 'Waiting for the browser…', busy: true };
  const { mode, tabId } = client?.latest.watching ?? {};
  if (mode === 'pinned' && !tabId) return { slot: 'tab-closed', title: 'This tab is not open', busy: false };
  return state === 'connecting' || !ratio ? { slot: 'connecting', title: 'Connecting…', busy: true } : undefined;
}

export function recordingView(client: StreamClient | undefined): View {
  return client?.status?.recording
    ? html`<span class="recording" part="recording">${words('recording', 'Recording')}</span>`
    : nothing;
}

export function roleView(client: StreamClient | undefined): View {
  return client?.latest.hello?.role === 'view'
    ? html`<span class="badge" part="view-only">${words('view-only', 'View only')}</span>`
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
              <strong>${obstacle.title}</strong>
              ${error && html`<p>${error.message}</p>`}
              ${failed && client && state !== 'live' ? html`<button part="button" @click=${() => client.reconnect()}>${words('retry', 'Try again')}</button>` : nothing}
            </div>
          </slot>`
        : words('live', 'Stream connected')
    }
  </div>`;
}
