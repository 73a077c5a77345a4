import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { describeError, Problem, Refusal } from '../errors.js';
import type { Log } from '../log/log.js';
import { tokenOf, type Access } from '../server/access.js';
import { readJson, sendJson, toMilliseconds } from '../server/json.js';
import type { RequestHandlers } from '../server/listener.js';
import { sendMetrics } from '../server/metrics.js';
import { isScriptRoute, sendScript } from '../server/pages.js';
import { HEADERS, locate, publicRootOf, refuseUpgrade, toRefusal } from '../server/requests.js';
import type { DisconnectOptions } from '../server/revocations.js';
import type { TokenOptions } from '../server/tokens.js';
import OPENAPI from './openapi.js';
import type { SessionTable } from './session-table.js';
import { sendWallPage } from './wall-page.js';

const ENDED = new Refusal(410, 'This session has ended.');
export const ENDED_BY_OWNER = 'The session was ended.';

/** The HTTP side of a host: its API, its wall, and the way to each session's own stream under `/s/<id>`. */
export class HostRoutes implements RequestHandlers {
  constructor(
    private readonly table: SessionTable,
    private readonly access: Access,
    private readonly settings: { base: string; publicRoot?: string },
    private readonly log: Log,
  ) {}

  handleRequest(request: IncomingMessage, response: ServerResponse): boolean {
    const target = locate(request, this.settings.base);
    if (!target) return false;
    if (this.#streamAt(target.route)?.handleRequest(request, response)) return true;
    response.setHeaders(HEADERS);
    // A viewer reads this as the end of its job.
    if (target.route.startsWith('/s/'))
      return Boolean(response.writeHead(ENDED.status, { 'Content-Type': 'text/plain' }).end(ENDED.message));
    this.#route(target.route, target.query, request, response).catch((error: unknown) => {
      const isCallers = error instanceof RangeError || error instanceof Problem;
      const { status, message } = toRefusal(isCallers ? new Refusal(400, error.message) : error, request, this.log);
      if (response.headersSent) response.destroy();
      else sendJson(response.setHeader('Connection', 'close'), status, { error: message });
    });
    return true;
  }

  handleUpgrade(request: IncomingMessage, raw: Duplex, head: Buffer): boolean {
    const target = locate(request, this.settings.base);
    if (!target?.route.startsWith('/s/')) return false;
    if (!this.#streamAt(target.route)?.handleUpgrade(request, raw, head)) refuseUpgrade(raw, ENDED);
    return true;
  }

  /** Signs a user or a token out of every session, and out of this API. Resolves with how many connections that ended. */
  async disconnect(options: DisconnectOptions): Promise<number> {
    const accesses = [this.access, ...[...this.table.running.values()].map(({ stream }) => stream.endpoint.access)];
    const counts = await Promise.all(accesses.map(({ revocations }) => revocations.add(options)));
    return counts.reduce((total, count) => total + count);
  }

  #streamAt(route: string): RequestHandlers | undefined {
    return this.table.running.get(/^\/s\/([\w-]+)/.exec(route)?.[1] ?? '')?.stream.endpoint;
  }

  async #route(
    route: string,
    query: URLSearchParams,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const { obstacle } = this.table;
    if (route === '')
      return void response.writeHead(308, { Location: `./${this.settings.base.split('/').at(-1)}/?${query}` }).end();
    if (route === '/') return sendWallPage(response);
    if (isScriptRoute(route)) return sendScript(response, route.slice(1));
    if (route === '/healthz') return sendJson(response, 200, { ok: true });
    if (route === '/readyz') return sendJson(response, obstacle ? 503 : 200, { ok: !obstacle, reason: obstacle });
    if (route === '/openapi.json') return sendJson(response, 200, OPENAPI);
    await this.access.admitAdmin(tokenOf(request, query));
    if (route === '/metrics') return sendMetrics(response, this.table.metrics);
    const [status, answer] = await this.#call(route, query, request);
    if (answer) sendJson(response, status, answer);
    else response.writeHead(status).end();
  }

  async #call(
    route: string,
    query: URLSearchParams,
    request: IncomingMessage,
  ): Promise<[status: number, answer?: object]> {
    const { table, settings } = this;
    const root = settings.publicRoot ?? publicRootOf(request, settings.base);
    const id = /^\/sessions\/([^/]+)/.exec(route)?.[1] ?? '';
    switch (`${request.method} ${route.replace(/^\/sessions\/[^/]+/, '/sessions/:id').replace(/\/$/, '')}`) {
      case 'GET /sessions':
        return [
          200,
          { sessions: await Promise.all([...table.running.values()].map((session) => session.describe(root))) },
        ];
      case 'POST /sessions':
        return [201, await (await table.start(await readJson(request)).catch(explainFailedStart)).describe(root)];
      case 'GET /sessions/:id':
        return [200, await table.find(id).describe(root)];
      case 'DELETE /sessions/:id':
        await table.find(id).stream.finish(query.get('reason')?.trim() || ENDED_BY_OWNER);
        return [204];
      case 'POST /sessions/:id/tokens':
        return [
          201,
          await table
            .find(id)
            .grant(toTokenOptions(await readJson(request)), root)
            .catch(blameCaller),
        ];
      case 'POST /sessions/:id/disconnect':
        return [
          200,
          { disconnected: await table.find(id).stream.endpoint.access.revocations.add(await readJson(request)) },
        ];
      case 'POST /disconnect':
        return [200, { disconnected: await this.disconnect(await readJson(request)) }];
      default:
        throw new Refusal(404, 'The API has no such call. GET /openapi.json lists them.');
    }
  }
}

function toTokenOptions({ role, user, ttl }: Record<string, unknown>): TokenOptions {
  if (role !== 'view' && role !== 'control' && role !== 'agent')
    throw new RangeError('"role" must be view, control or agent.');
  return { role, user: user as string | undefined, ttlMs: toMilliseconds(ttl) };
}

function blameCaller(error: unknown): never {
  throw new Refusal(400, describeError(error));
}

/** An administrator may know why a browser did not start. */
function explainFailedStart(error: unknown): never {
  const isExplained = error instanceof Refusal || error instanceof RangeError || error instanceof Problem;
  throw isExplained ? error : new Refusal(502, describeError(error));
}
