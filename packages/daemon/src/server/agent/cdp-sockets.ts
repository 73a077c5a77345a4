import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { CloseCode } from '@browser-stream/protocol';
import { WebSocket, WebSocketServer } from 'ws';
import type { Connection } from '../../browser/connection/connection.js';
import { openNestedChannel, type RawChannel } from '../../browser/connection/raw-channel.js';
import { Refusal } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import type { Log } from '../../log/log.js';
import { AgentGate } from '../../session/agent-gate.js';
import type { Session } from '../../session/session.js';
import { within } from '../../timing/within.js';
import { dismiss, dismissAll, dismissAt } from '../dismiss.js';
import type { Grant } from '../tokens.js';

const RELAUNCH_WAIT_MS = 20_000;
// Nothing is cut for being silent, since an agent may be stopped in a debugger. This only keeps proxies from doing so.
const PING_MS = 15_000;

/** Over our own browser's debugging port, a command takes half the time that it does through Playwright's pipe. */
async function openChannel(connection: Connection, onMessage: (text: string) => void, log: Log): Promise<RawChannel> {
  if (connection.kind !== 'launched' || !connection.cdpUrl) return openNestedChannel(connection, onMessage, log);
  const socket = new WebSocket(connection.cdpUrl, { perMessageDeflate: false, maxPayload: LIMITS.agentMessageBytes });
  socket.on('error', (error) => log.debug("An agent's link to the browser failed", { error }));
  socket.on(
    'message',
    log.guard("passing on the browser's message", (data: Buffer) => onMessage(data.toString())),
  );
  await once(socket, 'open');
  return socket;
}

/** The WebSocket at `/cdp`: the browser's own protocol, through a gate that a person can close. */
export class CdpSockets {
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: LIMITS.agentMessageBytes });

  constructor(private readonly session: Session) {
    // Its sessions died with the browser, so the agent has to connect again, to the same address.
    session.context.browser.supervisor.on('lost', () => this.dismissAll('The browser was lost.'));
  }

  /** The browser's connection. During a relaunch it waits for the next. */
  async connection(): Promise<Connection> {
    const { supervisor } = this.session.context.browser;
    let stop = (): void => {};
    const connection =
      supervisor.connection ??
      (await within(
        RELAUNCH_WAIT_MS,
        new Promise<Connection>((resolve) => (stop = supervisor.on('connected', resolve))),
      ));
    stop();
    await within(RELAUNCH_WAIT_MS, this.session.context.browser.pagesRestored());
    if (!connection) throw new Refusal(503, 'The browser is not connected. It is being recovered; try again shortly.');
    if (connection.kind === 'borrowed')
      throw new Refusal(404, 'A stream of one page has no CDP address. Its agent can call agentTurn() instead.');
    return connection;
  }

  async upgrade({ expiresAt }: Grant<'agent'>, request: IncomingMessage, raw: Duplex, head: Buffer): Promise<void> {
    const { log } = this.session;
    let gate: AgentGate | undefined;
    this.#checkRoom();
    const channel = await openChannel(await this.connection(), (text) => gate?.fromBrowser(text), log);
    if (raw.destroyed) return channel.close();
    raw.once('close', () => channel.close());
    this.#checkRoom();
    this.#server.handleUpgrade(request, raw, head, (socket) => {
      gate = this.#join(socket, channel);
      if (expiresAt) dismissAt(expiresAt, socket);
    });
  }

  dismissAll(reason: string): Promise<void> {
    return dismissAll(this.#server, CloseCode.Shutdown, reason);
  }

  #checkRoom(): void {
    if (this.#server.clients.size >= LIMITS.agents)
      throw new Refusal(503, `${LIMITS.agents} agents are connected, which is the limit.`);
  }

  #join(socket: WebSocket, channel: RawChannel): AgentGate {
    const { agentTurn, context, log } = this.session;
    const toAgent = (text: string): void => {
      if (socket.bufferedAmount < LIMITS.agentMessageBytes) return socket.send(text);
      log.warn('An agent that does not read was cut');
      dismiss(socket, CloseCode.MessageTooBig, 'Too many messages were left unread.');
    };
    const gate = new AgentGate(agentTurn, context.clock, (text) => channel.send(text), toAgent);
    const pings = setInterval(() => socket.ping(), PING_MS).unref();
    socket.on(
      'message',
      log.guard("passing on an agent's command", (data: Buffer) => gate.fromAgent(data.toString())),
    );
    socket.on('error', (error) => log.warn('An agent broke the protocol', { reason: error.message }));
    socket.once('close', () => {
      clearInterval(pings);
      gate.close();
      log.event('agent-disconnected', {});
    });
    log.event('agent-connected', {});
    return gate;
  }
}
