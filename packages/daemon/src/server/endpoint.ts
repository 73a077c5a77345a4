import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { CloseCode } from '@browser-stream/protocol';
import { isLoopback } from '../address.js';
import { Refusal } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Log } from '../log/log.js';
import { Access } from './access.js';
import { Gateway, refuseUpgrade, type Backend } from './gateway.js';
import { explainListenFailure } from './listen.js';
import type { Served, ServeOptions } from './served.js';

export const DEFAULT_HEARTBEAT_MS = 15_000;
// A 100 MB upload on a slow link outlasts Node's default limit for a whole request, so only silence is limited.
const SILENCE_MS = 120_000;

/** A gateway on a port of its own, or mounted in someone else's server. It can be shut and opened again. */
export class Endpoint {
  readonly access: Access;
  readonly #gateway: Gateway;
  readonly #host: string;
  readonly #mount?: string;
  readonly #preferredPort: number;
  #server?: Server;
  #isOpen = false;

  constructor(
    backend: Backend,
    options: ServeOptions,
    private readonly log: Log,
  ) {
    const { host = '127.0.0.1', port = 0, mount, maxViewers = 100, heartbeatMs = DEFAULT_HEARTBEAT_MS } = options;
    if (!(heartbeatMs >= 1 && heartbeatMs <= LIMITS.durationMs))
      throw new RangeError('`heartbeatMs` must be in milliseconds, from 1 to 24 days. Leave it out for 15 seconds.');
    if (!(maxViewers >= 1)) throw new RangeError('`maxViewers` must be at least 1. Leave it out for 100.');
    this.access = new Access(options);
    this.#host = host.trim().replace(/^\[(.*)\]$/, '$1');
    this.#mount = mount === undefined ? undefined : `/${mount.trim()}`.replace(/\/+/g, '/').replace(/\/$/, '');
    this.#preferredPort = port;
    if (!this.access.guarded && mount !== undefined)
      throw new Error('A mounted stream is open to whoever reaches your server. Pass `secret` or `authorize`.');
    if (!this.access.guarded && !isLoopback(this.#host))
      throw new Error(
        `Listening on ${host} opens the browser to other machines. Set BROWSER_STREAM_SECRET first, so that viewers need a token.`,
      );
    this.#gateway = new Gateway(this.access, backend, { path: this.#mount ?? '', maxViewers, heartbeatMs }, log);
  }

  get port(): number | undefined {
    return (this.#server?.address() as AddressInfo | null | undefined)?.port;
  }

  address(scheme: 'ws' | 'http'): string {
    if (this.#mount !== undefined) return `${this.#mount}/`;
    const host = ['0.0.0.0', '::'].includes(this.#host) ? '127.0.0.1' : this.#host;
    return `${scheme}://${isIPv6(host) ? `[${host}]` : host}:${this.port}/`;
  }

  get agentUrl(): string {
    return `${this.address('ws')}cdp?token=${this.access.agentToken}`;
  }

  async open(port = this.#preferredPort): Promise<void> {
    if (this.#isOpen) throw new Error(`Streaming is already enabled, on port ${this.port}.`);
    this.#isOpen = true;
    if (this.#mount !== undefined) return;
    const server = createServer({ requestTimeout: 0, headersTimeout: 20_000 }, (request, response) => {
      if (!this.#gateway.handleRequest(request, response)) response.writeHead(404).end();
    });
    server.setTimeout(SILENCE_MS).on('upgrade', (request, raw, head) => {
      if (!this.#gateway.handleUpgrade(request, raw, head)) refuseUpgrade(raw, new Refusal(404, 'The stream is at /.'));
    });
    try {
      await once(server.listen(port, this.#host), 'listening');
      this.#server = server.on('error', this.log.unexpected('accepting a connection'));
    } catch (error) {
      this.#isOpen = false;
      throw explainListenFailure(error, this.#host, port);
    }
  }

  async shut(code: number, reason: string): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    // A mounted stream that has finished goes on telling latecomers why.
    this.#isOpen = this.#mount !== undefined && code === CloseCode.Finished;
    server?.close().closeAllConnections();
    await this.#gateway.dismissAll(code, reason);
  }

  /** The face that library users see. */
  toServed(close: () => Promise<void>): Served {
    return {
      url: this.address('ws'),
      viewerUrl: this.address('http'),
      createToken: (options) => this.access.createToken(options),
      handleRequest: (request, response) => this.#isOpen && this.#gateway.handleRequest(request, response),
      handleUpgrade: (request, socket, head) => this.#isOpen && this.#gateway.handleUpgrade(request, socket, head),
      close,
    };
  }
}
