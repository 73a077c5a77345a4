import type { IncomingMessage, ServerResponse } from 'node:http';
import { CloseCode, readUrlSettings } from '@browser-stream/protocol';
import type { WebSocket } from 'ws';
import { Refusal } from '../errors.js';
import type { Session } from '../session/session.js';
import type { Outlet, Viewer } from '../session/viewer.js';
import { AgentRoutes } from './agent/agent-routes.js';
import { dismiss, wasCut } from './dismiss.js';
import type { Backend } from './gateway.js';
import { metricsOf, type Metric } from './metrics.js';
import { readMessages } from './read-messages.js';
import type { Grant } from './tokens.js';
import type { Transfers } from './transfers.js';

/** Makes each admitted socket a viewer of a session. */
export class SessionBackend implements Backend {
  readonly agentRoutes: AgentRoutes;
  outage?: Refusal;
  readonly #sockets = new Map<Viewer, WebSocket>();

  constructor(
    private readonly session: Session,
    private readonly transfers: Transfers,
  ) {
    this.agentRoutes = new AgentRoutes(session);
  }

  async accept(grant: Grant, query: URLSearchParams): Promise<(socket: WebSocket) => void> {
    if (this.outage) throw this.outage;
    const { session } = this;
    const { log } = session;
    return (socket) => {
      const outlet: Outlet = (data, binary, taken) => socket.send(data, { binary }, log.guard('sending', taken));
      const viewer = session.join(outlet, grant, readUrlSettings(query));
      this.#sockets.set(viewer, socket);
      readMessages(socket, grant.role, log, (message, weight) => session.receive(viewer, message, weight));
      socket.once(
        'close',
        log.guard('removing a viewer', (code: number) => {
          this.#sockets.delete(viewer);
          return session.leave(viewer, wasCut(code));
        }),
      );
    };
  }

  /** Tells the viewers, and any that come later, that the job is over. */
  finish(reason: string): void {
    this.outage = new Refusal(410, reason);
    for (const [viewer, socket] of this.#sockets) {
      viewer.send({ type: 'finished', reason });
      // For a client of the first release, this is the one code at which it stops trying and shows the reason.
      if (viewer.settings.ext && !viewer.has('control.1')) dismiss(socket, CloseCode.Idle, reason);
    }
  }

  transfer(url: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    return this.transfers.serve(url, request, response);
  }

  metrics(): Metric[] {
    return metricsOf([this.session.stats()]);
  }

  isHealthy(): boolean {
    return this.session.stats().connected;
  }
}
