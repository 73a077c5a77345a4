import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Grant } from './tokens.js';

/** Whom to sign out. Give one of the two. */
export interface DisconnectOptions {
  /** A token's `sub`, or the user that `authorize` named. */
  user?: string;
  token?: string;
}

/** The signature is left out, since base64 can spell the same one in several ways. */
export const idOfToken = (token: string): string => hash('sha256', token.trim().split('.', 2).join('.'));

/** The users and tokens that have been signed out, and the connections that this may yet end. */
export class Revocations {
  /** When each user was signed out, in epoch milliseconds. */
  readonly #users = new Map<string, number>();
  readonly #tokens = new Set<string>();
  readonly #connections = new Set<{ grant(): Grant<unknown>; end(): void }>();

  /** A user may come back with a token that was issued later, or after signing in again. */
  covers({ user, tokenId = '', issuedAt = -Infinity }: Grant<unknown>): boolean {
    const signedOutAt = user === undefined ? undefined : this.#users.get(user);
    return this.#tokens.has(tokenId) || (signedOutAt !== undefined && issuedAt <= signedOutAt);
  }

  /** Calls `end` if the connection's grant is revoked. Returns a function to call when the connection has gone. */
  watch(grant: () => Grant<unknown>, end: () => void): () => void {
    const connection = { grant, end };
    if (this.covers(grant())) end();
    else this.#connections.add(connection);
    return () => this.#connections.delete(connection);
  }

  /** Resolves with how many connections it ended. */
  async add({ user, token }: DisconnectOptions = {}): Promise<number> {
    const [name, ...others] = [user, token].filter((given) => given !== undefined);
    if (others.length || typeof name !== 'string' || !name.trim())
      throw new RangeError('Say whom to disconnect: give either a `user` or a `token`, as text.');
    if (this.#users.size + this.#tokens.size >= LIMITS.revocations)
      throw new Problem(
        `${LIMITS.revocations} users and tokens are signed out, which is the limit. Change the secret.`,
      );
    if (user) this.#users.set(user.slice(0, LIMITS.userChars), Date.now());
    else this.#tokens.add(idOfToken(name));
    // A token from a machine whose clock is ahead seems to have been issued later.
    const ended = [...this.#connections].filter(({ grant }) => (user && grant().user === user) || this.covers(grant()));
    for (const connection of ended) {
      const { tokenId } = connection.grant();
      if (tokenId) this.#tokens.add(tokenId);
      this.#connections.delete(connection);
      connection.end();
    }
    // A token that the caller makes next must not have this same millisecond.
    await sleep(2);
    return ended.length;
  }
}
