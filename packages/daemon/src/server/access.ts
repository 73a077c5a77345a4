import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isLoopback } from '../address.js';
import { Refusal } from '../errors.js';
import { isTrustedOrigin, parseAllowedOrigin } from './origins.js';
import type { AccessOptions } from './served.js';
import { createToken, isRole, verifyToken, type Grant, type TokenOptions } from './tokens.js';

const FORWARDING_HEADER = /^(forwarded|via|x-forwarded-.*|x-real-ip|cf-connecting-ip|true-client-ip)$/;

function isDirectAndLocal({ headers, socket }: IncomingMessage): boolean {
  const host = headers.host?.replace(/:\d+$/, '') ?? '';
  return (
    isLoopback(socket.remoteAddress ?? '') &&
    isLoopback(host) &&
    !Object.keys(headers).some((name) => FORWARDING_HEADER.test(name))
  );
}

/** Decides what a request may do. */
export class Access {
  /** Whether anything but being local is asked of a viewer. */
  readonly guarded: boolean;
  readonly #options: AccessOptions;
  readonly #session: string;
  readonly #secret: string;
  readonly #origins: string[];

  constructor(options: AccessOptions) {
    this.#options = options;
    this.#session = options.session ?? 'default';
    this.#secret = options.secret || randomBytes(32).toString('hex');
    this.#origins = (options.allowOrigins ?? []).map(parseAllowedOrigin);
    this.guarded = Boolean(options.secret || options.authorize);
  }

  createToken(options: TokenOptions): Promise<string> {
    return createToken({ ...options, secret: this.#secret, session: this.#session });
  }

  /** Throws a `Refusal` if the request may do nothing. */
  async admit(request: IncomingMessage, token: string | undefined): Promise<Grant> {
    const { secret, authorize } = this.#options;
    const verdict = token === undefined ? undefined : await verifyToken(token, this.#secret, this.#session);
    if (typeof verdict === 'object') return verdict;
    // The host's function may know a token that we do not.
    if (authorize) {
      // It is likely to go by a cookie, which a browser sends on behalf of any site.
      this.#checkOrigin(
        request,
        [request.headers.host, request.headers['x-forwarded-host']].flatMap((host) =>
          host ? [`http://${host}`, `https://${host}`] : [],
        ),
      );
      const role = await authorize(request);
      if (isRole(role)) return { role };
      if (role) throw new Refusal(500, "The server's authorize function must return 'view', 'control' or nothing.");
      throw new Refusal(401, verdict ?? 'You are not signed in, or not allowed to see this stream.');
    }
    if (verdict) throw new Refusal(401, verdict);
    if (secret) throw new Refusal(401, 'This stream needs a token. Make one with "browser-stream token".');
    if (!isDirectAndLocal(request))
      throw new Refusal(
        403,
        'A viewer on another machine or behind a proxy needs a token. Make one with "browser-stream token".',
      );
    this.#checkOrigin(request, []);
    return { role: 'control' };
  }

  #checkOrigin({ headers: { origin } }: IncomingMessage, own: string[]): void {
    if (origin === undefined || isTrustedOrigin(origin, [...this.#origins, ...own])) return;
    throw new Refusal(403, "This page's origin is not allowed. Pass it to --allow-origin, or use a token.");
  }
}
