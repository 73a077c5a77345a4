import type { IncomingMessage, ServerResponse } from 'node:http';
import { readUrlSettings } from '@browser-stream/protocol';
import type { WebSocket } from 'ws';
import type { Session } from '../session/session.js';
import type { Outlet } from '../session/viewer.js';
import type { Backend } from './gateway.js';
import { readMessages } from './read-messages.js';
import type { Grant } from './tokens.js';
import type { Transfers } from './transfers.js';

/** Makes each admitted socket a viewer of a session. */
export class SessionBackend implements Backend {
  constructor(
    private readonly session: Session,
    private readonly transfers: Transfers,
  ) {}

  async accept({ role }: Grant, query: URLSearchParams): Promise<(socket: WebSocket) => void> {
    const { session } = this;
    const { log } = session;
    return (socket) => {
      const outlet: Outlet = (data, binary, taken) => socket.send(data, { binary }, log.guard('sending', taken));
      const viewer = session.join(outlet, role, readUrlSettings(query));
      readMessages(socket, role, log, (message, weight) => session.receive(viewer, message, weight));
      socket.once(
        'close',
        log.guard('removing a viewer', () => session.leave(viewer)),
      );
    };
  }

  transfer(id: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    return this.transfers.serve(id, request, response);
  }

  isHealthy(): boolean {
    return this.session.stats().connected;
  }
}
