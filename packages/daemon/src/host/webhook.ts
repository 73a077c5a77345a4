import { createHmac, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseAddress } from '../address.js';
import { describeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Log } from '../log/log.js';
import { within } from '../timing/within.js';

export type WebhookEvent = { session: string; label?: string } & (
  | { type: 'handoff-started'; instructions?: string }
  | { type: 'handoff-ended'; outcome: string }
  | { type: 'session-ended'; reason: string; recording?: string }
);

const WAITS_MS = [0, 500, 2000, 10_000, 60_000];
const ANSWER_MS = 10_000;
const LAST_WAIT_MS = 5000;

/** Tells a backend what needs it. A delivery that fails is tried again, and never holds a session up. */
export class Webhook {
  readonly #url: URL;
  readonly #deliveries = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(
    address: string,
    private readonly secret: string,
    private readonly log: Log,
  ) {
    this.#url = parseAddress(address);
    if (!/^https?:$/.test(this.#url.protocol)) throw new RangeError('A webhook must be an http or https address.');
  }

  send(event: WebhookEvent): void {
    const lost = (reason: string): void =>
      this.log.warn('A webhook was not delivered', { type: event.type, session: event.session, reason });
    if (this.#deliveries.size >= LIMITS.waitingWebhooks) return lost('Too many are waiting.');
    const delivery = this.#deliver(JSON.stringify({ id: randomUUID(), at: Date.now(), ...event }))
      .catch((error: unknown) => lost(describeError(error)))
      .finally(() => this.#deliveries.delete(delivery));
    this.#deliveries.add(delivery);
  }

  async close(): Promise<void> {
    await within(LAST_WAIT_MS, Promise.all(this.#deliveries));
    this.#closing.abort();
  }

  async #deliver(body: string): Promise<void> {
    let failure: unknown;
    for (const waitMs of WAITS_MS) {
      await sleep(waitMs, undefined, { signal: this.#closing.signal });
      failure = await this.#post(body).catch((error: Error) => error.cause ?? error);
      if (!failure) return;
    }
    throw failure;
  }

  async #post(body: string): Promise<void> {
    const time = Math.floor(Date.now() / 1000);
    const signature = createHmac('sha256', this.secret).update(`${time}.${body}`).digest('hex');
    const response = await fetch(this.#url, {
      method: 'POST',
      body,
      headers: { 'Content-Type': 'application/json', 'Browser-Stream-Signature': `t=${time},v1=${signature}` },
      redirect: 'error',
      signal: AbortSignal.any([this.#closing.signal, AbortSignal.timeout(ANSWER_MS)]),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`It answered ${response.status}.`);
  }
}
