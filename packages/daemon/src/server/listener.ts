import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { describeError, Refusal } from '../errors.js';
import type { Log } from '../log/log.js';
import { refuseUpgrade } from './requests.js';

/** Each returns false for what is not its own. */
export interface RequestHandlers {
  handleRequest(request: IncomingMessage, response: ServerResponse): boolean;
  handleUpgrade(request: IncomingMessage, raw: Duplex, head: Buffer): boolean;
}

// A 100 MB upload on a slow link outlasts Node's default limit for a whole request, so only silence is limited.
const SILENCE_MS = 120_000;

export const toHostName = (typed: string): string => typed.trim().replace(/^\[(.*)\]$/, '$1');
export const toMountPath = (typed: string): string => `/${typed.trim()}`.replace(/\/+/g, '/').replace(/\/$/, '');

/** The `host:port` by which this machine reaches a server of its own. */
export function authorityOf(server: Server | undefined, host: string): string {
  const name = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host;
  return `${isIPv6(name) ? `[${name}]` : name}:${(server?.address() as AddressInfo | null | undefined)?.port}`;
}

export async function listen(handlers: RequestHandlers, host: string, port: number, log: Log): Promise<Server> {
  const server = createServer({ requestTimeout: 0, headersTimeout: 20_000 }, (request, response) => {
    if (!handlers.handleRequest(request, response)) response.writeHead(404).end();
  });
  server.setTimeout(SILENCE_MS).on('upgrade', (request, raw, head) => {
    if (!handlers.handleUpgrade(request, raw, head)) refuseUpgrade(raw, new Refusal(404, 'No stream is at this path.'));
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const problem =
      (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
        ? `Port ${port} is already in use. Pick another with --port.`
        : `Could not listen on ${host}:${port} (${describeError(error)}). Check --host and --port.`;
    throw new Error(problem, { cause: error });
  }
  return server.on('error', log.unexpected('accepting a connection'));
}
