import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { CloseCode, extensionsFor, readUrlSettings, writeUrlSettings } from '@browser-stream/protocol';
import { WebSocket } from 'ws';
import { parseAddress } from '../../address.js';
import { ignore } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { Refusal } from '../access.js';
import { DEFAULT_HEARTBEAT_MS, Endpoint, type Served, type ServeOptions } from '../endpoint.js';
import type { Backend } from '../gateway.js';
import { keepAlive } from '../keep-alive.js';
import type { Grant } from '../tokens.js';
import { relay } from './relay.js';

/** Options of `startProxy`. */
export interface ProxyOptions extends ServeOptions {
  /** Passes agent-browser's `command` and `result` messages, which hold passwords, to viewers that have control. */
  passCommands?: boolean;
}

const HANDSHAKE_MS = 10_000;
const UNREACHABLE = 'The stream behind the proxy cannot be reached.';

const pick = (headers: IncomingMessage['headers'], ...names: string[]): IncomingMessage['headers'] =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));

class ProxyBackend implements Backend {
  readonly #target: URL;

  constructor(
    target: string,
    private readonly options: ProxyOptions,
  ) {
    this.#target = parseAddress(/^\s*\d+\s*$/.test(target) ? `127.0.0.1:${target.trim()}` : target);
    this.#target.protocol = this.#target.protocol.replace('http', 'ws');
    this.#target.hash = '';
    if (!/^wss?:$/.test(this.#target.protocol))
      throw new Error(`A ${this.#target.protocol} address is not a stream. Write it like ws://127.0.0.1:9223.`);
  }

  /** The upstream is reached first, so that a viewer sees an outage as a failed connection and backs off. */
  async accept({ role }: Grant, query: URLSearchParams, raw: Duplex): Promise<(socket: WebSocket) => void> {
    const { heartbeatMs = DEFAULT_HEARTBEAT_MS, passCommands = false } = this.options;
    const settings = readUrlSettings(query);
    const url = new URL(this.#target);
    // The viewer's token is for us. The upstream's own, if it needs one, is in the target.
    writeUrlSettings(url.searchParams, {
      ...settings,
      token: undefined,
      ext: settings.ext && extensionsFor(role).filter((name) => settings.ext?.includes(name)),
    });
    const upstream = new WebSocket(url, {
      handshakeTimeout: HANDSHAKE_MS,
      perMessageDeflate: false,
      maxPayload: LIMITS.upstreamMessageBytes,
    });
    const giveUp = (): void => upstream.terminate();
    upstream.on('error', ignore).once('open', () => upstream.pause());
    raw.once('close', giveUp);
    await once(upstream, 'open').catch(() => Promise.reject(new Refusal(502, UNREACHABLE)));
    if (raw.destroyed) giveUp();
    return (viewer) => {
      raw.off('close', giveUp);
      keepAlive(upstream, heartbeatMs);
      relay(viewer, upstream, { role, asked: settings.ext, passCommands });
    };
  }

  async transfer(id: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(this.#target);
    url.protocol = url.protocol.replace('ws', 'http');
    url.pathname = `${url.pathname.replace(/\/$/, '')}/files/${id}`;
    const outgoing = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
      method: request.method,
      headers: pick(request.headers, 'content-length'),
      agent: false,
    });
    response.once('close', () => outgoing.destroy());
    request.pipe(outgoing.on('error', ignore));
    const [answer] = (await once(outgoing, 'response').catch(() => Promise.reject(new Refusal(502, UNREACHABLE)))) as [
      IncomingMessage,
    ];
    const { statusCode = 502, headers } = answer;
    // The type is ours to say, so that an upstream cannot serve a page on this origin.
    response.writeHead(statusCode, {
      ...pick(headers, 'content-length', 'content-disposition'),
      'Content-Type': statusCode < 300 ? 'application/octet-stream' : 'text/plain; charset=utf-8',
    });
    await pipeline(answer, response);
  }

  isHealthy(): boolean {
    return true;
  }
}

export async function openProxy(
  target: string,
  options: ProxyOptions,
): Promise<{ endpoint: Endpoint; close(): Promise<void> }> {
  const endpoint = new Endpoint(new ProxyBackend(target, options), options);
  await endpoint.open();
  return { endpoint, close: () => endpoint.shut(CloseCode.Shutdown, 'The proxy was shut down.') };
}

/** Puts tokens, roles and origin checks before any stream server, agent-browser's included. */
export async function startProxy(target: string, options: ProxyOptions = {}): Promise<Served> {
  const { endpoint, close } = await openProxy(target, options);
  return endpoint.toServed(close);
}
