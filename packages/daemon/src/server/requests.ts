import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { Refusal } from '../errors.js';
import type { Log } from '../log/log.js';

// No cookie is ever accepted across origins here, so any page may read the answers. Each route checks access itself.
export const HEADERS = new Map([
  ['Access-Control-Allow-Origin', '*'],
  ['Cache-Control', 'no-store'],
  ['Referrer-Policy', 'no-referrer'],
  ['X-Content-Type-Options', 'nosniff'],
]);

/** Logs why a request failed, and returns what its sender may be told. */
export function toRefusal(error: unknown, { socket }: IncomingMessage, log: Log): Refusal {
  if (!(error instanceof Refusal)) {
    log.unexpected('handling a request')(error);
    return new Refusal(500, 'The server could not handle this request.');
  }
  log.event('refused', { status: error.status, reason: error.message, address: socket.remoteAddress });
  return error;
}

export function refuseUpgrade(raw: Duplex, { status, message }: Refusal): void {
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: text/plain`;
  raw.on('error', () => raw.destroy());
  raw.end(`${head}\r\nContent-Length: ${Buffer.byteLength(message)}\r\n\r\n${message}`, () => raw.destroy());
}

/** A request's path below `base`, and its query. Undefined if it is not under that path. */
export function locate(
  { url = '' }: IncomingMessage,
  base: string,
): { route: string; query: URLSearchParams } | undefined {
  const [pathname] = url.split('?', 1);
  if (pathname !== base && !pathname.startsWith(`${base}/`)) return undefined;
  return { route: pathname.slice(base.length), query: new URLSearchParams(url.slice(pathname.length)) };
}

/** Where a caller finds this server, behind whatever proxies it came through. */
export function publicRootOf({ headers, socket }: IncomingMessage, base: string): string {
  const isSecure = 'encrypted' in socket || headers['x-forwarded-proto'] === 'https';
  return `${isSecure ? 'https' : 'http'}://${headers.host}${headers['x-forwarded-prefix'] ?? ''}${base}`;
}
