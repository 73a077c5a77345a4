import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { isLoopback } from '../address.js';
import { describeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { Access, Refusal, type AccessOptions } from './access.js';
import { Gateway, refuseUpgrade, type Backend } from './gateway.js';
import type { TokenOptions } from './tokens.js';

/** Where a stream is served, and to whom. */
export interface ServeOptions extends AccessOptions {
  /** A free one by default. */
  port?: number;
  /** `127.0.0.1` by default. Anything beyond loopback needs `secret` or `authorize`. */
  host?: string;
  /** A path in your own HTTP server, which then calls `handleRequest` and `handleUpgrade`. No port is opened. */
  mount?: string;
  /** 100 by default. */
  maxViewers?: number;
  /** The time between pings, 15 seconds by default. A viewer that is silent for three of them is dropped. */
  heartbeatMs?: number;
}

/** A running stream server. */
export interface Served {
  /** The address for `<browser-stream src>` or `StreamClient`. For a mounted server, its path. */
  readonly url: string;
  /** The address of the full-window viewer. With a `secret`, add `?token=`. */
  readonly viewerUrl: string;
  /** Signs a token that this server accepts. */
  createToken(options: TokenOptions): Promise<string>;
  /** Serves a request and returns true if it is under the mounted path. */
  handleRequest(request: IncomingMessage, response: ServerResponse): boolean;
  /** Takes a WebSocket upgrade and returns true if it is for the mounted path. */
  handleUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): boolean;
  /** Tells the viewers, and frees everything. */
  close(): Promise<void>;
}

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

  constructor(backend: Backend, options: ServeOptions) {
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
    this.#gateway = new Gateway(this.access, backend, { path: this.#mount ?? '', maxViewers, heartbeatMs });
  }

  get port(): number | undefined {
    return (this.#server?.address() as AddressInfo | null | undefined)?.port;
  }

  address(scheme: 'ws' | 'http'): string {
    if (this.#mount !== undefined) return `${this.#mount}/`;
    const host = ['0.0.0.0', '::'].includes(this.#host) ? '127.0.0.1' : this.#host;
    return `${scheme}://${isIPv6(host) ? `[${host}]` : host}:${this.port}/`;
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
      this.#server = server;
    } catch (error) {
      this.#isOpen = false;
      const taken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
      const problem = taken
        ? `Port ${port} is already in use. Pick another with --port.`
        : `Could not listen on ${this.#host}:${port} (${describeError(error)}). Check --host and --port.`;
      throw new Error(problem, { cause: error });
    }
  }

  async shut(code: number, reason: string): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    this.#isOpen = false;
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
