import { describeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { RateLimit } from '../timing/rate-limit.js';
import { EVENT_LINES, type Logger, type StreamEvents } from './events.js';
import { redact } from './redact.js';

type Fields = Record<string, unknown>;
type EventName = keyof StreamEvents;

// What Playwright and Chromium say when a command's tab, frame, document or dialog went away before it was answered.
const TARGET_GONE =
  /closed|crashed|detached|navigated|terminated|not attached|was destroyed|was collected|no dialog|no longer|(cannot|could not) (find|compute)|no (target|node|frame|session|object|download)|given id|invalid interceptionid/i;

/** One stream's account of itself: lines for its `Logger`, typed events for its listeners, and counts of those. */
export class Log {
  readonly #listeners = new Map<EventName, Set<(detail: never) => unknown>>();
  readonly #counts = new Map<EventName, number>();
  readonly #repeats = new Map<string, { rate: RateLimit; skipped: number }>();

  constructor(private readonly logger?: Logger) {
    const missing = logger && (['debug', 'info', 'warn', 'error'] as const).find((level) => !logger[level]);
    if (missing) throw new TypeError(`\`logger\` has no ${missing}() method. Pass a pino logger, or console.`);
  }

  debug(message: string, fields?: Fields): void {
    this.#write('debug', message, fields);
  }

  info(message: string, fields?: Fields): void {
    this.#write('info', message, fields);
  }

  warn(message: string, fields?: Fields): void {
    this.#write('warn', message, fields);
  }

  /** Logs an event, counts it and tells its listeners. */
  event<Name extends EventName>(name: Name, detail: StreamEvents[Name]): void {
    this.#counts.set(name, this.count(name) + 1);
    const [level, message] = EVENT_LINES[name];
    this.#write(level, message, detail);
    for (const listener of [...(this.#listeners.get(name) ?? [])]) {
      // This is a warning and no `error` event, since the listener that failed may be the one for errors.
      (async () => listener(detail as never))().catch((error: unknown) =>
        this.warn('A listener failed', { event: name, error }),
      );
    }
  }

  on<Name extends EventName>(name: Name, listener: (detail: StreamEvents[Name]) => unknown): () => void {
    if (!Object.hasOwn(EVENT_LINES, name))
      throw new TypeError(`There is no "${name}" event. Use one of: ${Object.keys(EVENT_LINES).join(', ')}.`);
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  count(name: EventName): number {
    return this.#counts.get(name) ?? 0;
  }

  /** For `catch`: reports an error as unexpected. `during` says what was being done. */
  unexpected(during: string): (error: unknown) => undefined {
    return (error) => void this.event('error', { during, error: error instanceof Error ? error : Error(`${error}`) });
  }

  /** As `unexpected`, for work in the browser, where it is normal for a tab or a document to go away meanwhile. */
  unlessGone(during: string): (error: unknown) => undefined {
    return (error) =>
      TARGET_GONE.test(describeError(error))
        ? void this.debug('A page went away', { during, reason: describeError(error) })
        : this.unexpected(during)(error);
  }

  /** Wraps a callback, so that what it throws or rejects with is logged and cannot end the process. */
  guard<Args extends unknown[]>(during: string, call: (...args: Args) => unknown): (...args: Args) => void {
    return (...args) => {
      try {
        const result = call(...args);
        if (result instanceof Promise) result.catch(this.unlessGone(during));
      } catch (error) {
        this.unexpected(during)(error);
      }
    };
  }

  #write(level: keyof Logger, message: string, fields: Fields = {}): void {
    if (!this.logger) return;
    // A page or a viewer can cause the same line thousands of times a second.
    const repeats = this.#repeats.get(message) ?? {
      rate: new RateLimit(LIMITS.sameLogLinePerSecond, LIMITS.sameLogLineBurst),
      skipped: 0,
    };
    this.#repeats.set(message, repeats);
    if (!repeats.rate.take(1)) return void repeats.skipped++;
    const safe = Object.entries<unknown>({ ...fields, skipped: repeats.skipped || undefined }).flatMap(
      ([name, value]) => {
        const shown = value instanceof Error ? (value.stack ?? value.message) : value;
        return shown === undefined ? [] : [[name, typeof shown === 'string' ? redact(shown) : shown]];
      },
    );
    repeats.skipped = 0;
    try {
      this.logger[level](Object.fromEntries(safe), message);
    } catch {
      // A broken logger leaves nowhere to report that it is broken, and must not stop the stream.
    }
  }
}
