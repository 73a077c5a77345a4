import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Refusal } from './access.js';

type Serve = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** One-time URLs. An id stands for a file, so a viewer never names a path. */
export class Transfers {
  readonly #waiting = new Map<string, { method: string; serve: Serve }>();

  /** `url` is relative to the stream's own. */
  offer(method: 'GET' | 'PUT', serve: Serve): { url: string; revoke(): void } {
    const id = randomBytes(18).toString('base64url');
    this.#waiting.set(id, { method, serve });
    return { url: `files/${id}`, revoke: () => this.#waiting.delete(id) };
  }

  async serve(id: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const transfer = this.#waiting.get(id);
    if (!transfer) throw new Refusal(404, 'This file address has been used or has expired.');
    if (request.method !== transfer.method) throw new Refusal(405, `This file address takes ${transfer.method}.`);
    this.#waiting.delete(id);
    await transfer.serve(request, response);
  }
}

export function describeLimit(bytes: number): string {
  return `the limit of ${Number((bytes / 2 ** 20).toPrecision(3))} MB`;
}
