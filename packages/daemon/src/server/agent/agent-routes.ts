import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { Problem, Refusal } from '../../errors.js';
import type { HandoffOutcome } from '../../log/events.js';
import type { Session } from '../../session/session.js';
import { readJson, sendJson, toMilliseconds } from '../json.js';
import { publicRootOf } from '../requests.js';
import type { Grant } from '../tokens.js';
import { CdpSockets } from './cdp-sockets.js';

/** A request that has been admitted as an agent's. */
export interface AgentRequest {
  route: string;
  /** The path that the stream is mounted at. */
  base: string;
  token: string;
  request: IncomingMessage;
  response: ServerResponse;
}

interface AskedHandoff {
  id: number;
  /** Null while it waits. */
  outcome: HandoffOutcome | 'withdrawn' | null;
  withdraw(): Promise<unknown>;
}

const KEPT_HANDOFFS = 100;

/** Aborts if the caller goes away. These answers may take as long as a person does, so the socket gets no timeout. */
function whileConnected(response: ServerResponse): AbortSignal {
  const caller = new AbortController();
  response.setTimeout(0).once('close', () => caller.abort());
  return caller.signal;
}

/** What an agent in any language can do over HTTP: drive the browser, ask for help, wait for its turn, and speak. */
export class AgentRoutes {
  readonly #cdp: CdpSockets;
  #handoffs: AskedHandoff[] = [];

  constructor(private readonly session: Session) {
    this.#cdp = new CdpSockets(session);
  }

  serves(route: string): boolean {
    return /^\/(cdp|handoff|say|turn)(\/|$)/.test(route);
  }

  upgrade(grant: Grant<'agent'>, request: IncomingMessage, raw: Duplex, head: Buffer): Promise<void> {
    return this.#cdp.upgrade(grant, request, raw, head);
  }

  dismissAll(reason: string): Promise<void> {
    return this.#cdp.dismissAll(reason);
  }

  async serve(asked: AgentRequest): Promise<void> {
    try {
      await this.#route(asked);
    } catch (error) {
      if (asked.response.destroyed) return;
      if (error instanceof RangeError) throw new Refusal(400, error.message);
      throw error instanceof Problem ? new Refusal(409, error.message) : error;
    }
  }

  async #route(asked: AgentRequest): Promise<void> {
    const { request, response } = asked;
    const [, name, id] = /^(.*?)(?:(?<=^\/handoff)\/(\d+))?\/?$/.exec(asked.route)!;
    switch (`${request.method} ${name}`) {
      case 'GET /cdp/json/version':
        return sendJson(response, 200, await this.#describeBrowser(asked));
      case 'POST /handoff':
        return this.#askForHelp(asked);
      case 'GET /handoff':
        return sendJson(response, 200, this.#findHandoff(id));
      case 'DELETE /handoff':
        await this.#findHandoff(id).withdraw();
        return sendJson(response, 200, this.#findHandoff(id));
      case 'POST /say':
        this.session.agentActivity.say((await readJson(request)).text as string);
        return void response.writeHead(204).end();
      case 'GET /turn':
        return sendJson(response, 200, await this.session.agentTurn.wait({ signal: whileConnected(response) }));
      default:
        throw new Refusal(404, 'An agent can GET /cdp/json/version or /turn, and POST /handoff or /say.');
    }
  }

  async #describeBrowser({ base, token, request }: AgentRequest): Promise<object> {
    const version = await (await this.#cdp.connection()).cdp.send('Browser.getVersion');
    return {
      Browser: version.product,
      'Protocol-Version': version.protocolVersion,
      'User-Agent': version.userAgent,
      'V8-Version': version.jsVersion,
      webSocketDebuggerUrl: `${publicRootOf(request, base).replace('http', 'ws')}/cdp?${new URLSearchParams({ token })}`,
    };
  }

  async #askForHelp({ request, response }: AgentRequest): Promise<void> {
    const { instructions, timeout: typed, wait = true } = await readJson(request);
    if (typeof wait !== 'boolean') throw new RangeError('"wait" must be true or false.');
    const timeout = toMilliseconds(typed);
    const withdrawal = new AbortController();
    const signal = wait ? AbortSignal.any([withdrawal.signal, whileConnected(response)]) : withdrawal.signal;
    const { id, outcome } = this.session.handoff.ask(instructions as string, { timeout, signal });
    const ended = outcome.catch(() => 'withdrawn' as const).then((result) => (handoff.outcome = result));
    const handoff: AskedHandoff = { id, outcome: null, withdraw: () => (withdrawal.abort(), ended) };
    this.#handoffs = [...this.#handoffs, handoff].slice(-KEPT_HANDOFFS);
    if (wait) sendJson(response, 200, { outcome: await ended });
    else sendJson(response, 202, handoff);
  }

  /** With no id, the latest. */
  #findHandoff(id: string | undefined): AskedHandoff {
    const handoff = this.#handoffs.findLast((each) => id === undefined || each.id === Number(id));
    if (!handoff) throw new Refusal(404, 'There is no such hand-off. Ask for one with POST /handoff.');
    return handoff;
  }
}
