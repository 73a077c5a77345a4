import { randomBytes } from 'node:crypto';
import { CloseCode } from '@browser-stream/protocol';
import { Refusal } from '../errors.js';
import type { StreamStats } from '../log/events.js';
import type { Log } from '../log/log.js';
import { RunningStream } from '../running-stream.js';
import { metricsOf, type Metric } from '../server/metrics.js';
import { within } from '../timing/within.js';
import { HostedSession, loggerFor } from './hosted-session.js';
import { parseSessionOptions, type HostOptions } from './options.js';
import { Webhook } from './webhook.js';

const DEFAULTS = { maxSessions: 10, idleTimeoutMs: 15 * 60_000, maxLifetimeMs: 4 * 3_600_000, drainMs: 10 * 60_000 };
const SHUT_DOWN = 'The host was shut down.';

/** A host's sessions, from their start to their end. */
export class SessionTable {
  readonly running = new Map<string, HostedSession>();
  /** Each session's whole life, from before its browser starts until that has gone. These are what the cap counts. */
  readonly #lives = new Set<Promise<unknown>>();
  readonly #webhook?: Webhook;
  readonly #closing = new AbortController();
  readonly #endedTotals: Partial<Record<keyof StreamStats, number>> = {};
  #started = 0;
  #isDraining = false;

  constructor(
    private readonly options: HostOptions & { secret: string },
    private readonly base: string,
    private readonly log: Log,
  ) {
    this.#webhook = options.webhook ? new Webhook(options.webhook, options.secret, log) : undefined;
  }

  /** Why no session can be started now. */
  get obstacle(): string | undefined {
    const most = this.#setting('maxSessions');
    if (this.#isDraining) return 'This host is shutting down, and starts no more sessions. Use another.';
    return this.#lives.size >= most
      ? `This host is full, at its limit of ${most} sessions. End one, or use another host.`
      : undefined;
  }

  get metrics(): Metric[] {
    const sessions = [...this.running.values()].map(({ stream }) => stream.session);
    const ended = { ...this.#endedTotals };
    ended.refusals = (ended.refusals ?? 0) + this.log.count('refused');
    return [
      ['sessions', 'Sessions that are starting, running or ending.', this.#lives.size],
      ['sessions_limit', 'The most sessions that this host takes.', this.#setting('maxSessions')],
      [
        'sessions_needing_help',
        'Sessions that are waiting for a person.',
        sessions.filter(({ handoff }) => handoff.pending).length,
      ],
      ['sessions_started_total', 'Sessions that were started.', this.#started],
      ['draining', 'Whether the host is shutting down.', Number(this.#isDraining)],
      ...metricsOf(
        sessions.map((session) => session.stats()),
        ended,
      ),
    ];
  }

  find(id: string): HostedSession {
    const session = this.running.get(id);
    if (!session) throw new Refusal(404, 'There is no such session. It may have ended.');
    return session;
  }

  async start(input: unknown): Promise<HostedSession> {
    const { record, label, ...chosen } = parseSessionOptions(input);
    const { options, obstacle } = this;
    if (obstacle) throw new Refusal(503, obstacle);
    if (record && !options.recordings)
      throw new RangeError('This host keeps no recordings. Start it with --recordings <folder>.');
    const id = [options.name, randomBytes(8).toString('hex')].filter(Boolean).join('-');
    const settings = {
      ...options,
      ...Object.fromEntries(Object.entries(chosen).filter(([, value]) => value !== undefined)),
      ...(chosen.cdp !== undefined && { capture: undefined, headed: undefined }),
      session: id,
      mount: `${this.base}/s/${id}`,
      logger: loggerFor(id, options.logger),
      idleTimeoutMs: this.#setting('idleTimeoutMs'),
      // Any session's pages could reach a debugging port. A profile, or a check that needs no token, would be shared.
      cdpPort: false,
      profile: undefined,
      authorize: undefined,
    };
    const starting = RunningStream.start(settings).then((stream) => this.#add(id, stream, label));
    // The caller hears of a start that fails.
    const life = Promise.allSettled([starting.then(({ stream }) => stream.closed)]).finally(() =>
      this.#lives.delete(life),
    );
    this.#lives.add(life);
    const session = await starting;
    try {
      if (this.#closing.signal.aborted) throw new Refusal(503, SHUT_DOWN);
      if (record) await session.record(options.recordings!);
      return session;
    } catch (error) {
      await session.stream.close();
      throw error;
    }
  }

  /** Refuses new sessions, and resolves when the others have ended or their time is up. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    this.log.info('The host is draining', { sessions: this.#lives.size });
    await within(this.#setting('drainMs'), Promise.all(this.#lives));
  }

  async close(): Promise<void> {
    this.#isDraining = true;
    this.#closing.abort();
    const ending = [...this.running.values()].map(({ stream }) => stream.close(CloseCode.Finished, SHUT_DOWN));
    await Promise.all([...ending, ...this.#lives]);
    await this.#webhook?.close();
  }

  #setting(name: keyof typeof DEFAULTS): number {
    return this.options[name] ?? DEFAULTS[name];
  }

  #add(id: string, stream: RunningStream, label: string | undefined): HostedSession {
    const session = new HostedSession(id, stream, label, this.#setting('maxLifetimeMs'), this.#webhook);
    this.#started++;
    this.running.set(id, session);
    stream.log.on('closed', () => {
      this.running.delete(id);
      for (const [key, value] of Object.entries(stream.session.stats()) as [keyof StreamStats, number][])
        this.#endedTotals[key] = (this.#endedTotals[key] ?? 0) + Number(value);
    });
    return session;
  }
}
