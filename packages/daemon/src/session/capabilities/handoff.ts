import type { ClientMessages } from '@browser-stream/protocol';
import { Emitter } from '../../emitter.js';
import { LIMITS } from '../../limits.js';
import type { HandoffOutcome } from '../../log/events.js';
import type { HandoffOptions } from '../../options.js';
import type { Gate } from '../actions.js';
import type { SessionContext } from '../context.js';
import type { Viewer } from '../viewer.js';

const DEFAULT_TIMEOUT_MS = 5 * 60 * 1000;

/** Asks the viewers for help. Meanwhile the first to act holds control, until they let go or drop. */
export class Handoff extends Emitter<{ holder: [Viewer | undefined] }> implements Gate {
  holder?: Viewer;
  #current?: { id: number; instructions: string; end(outcome: HandoffOutcome | Error): void };
  #asked = 0;
  #closed = false;

  constructor(
    private readonly context: SessionContext,
    private readonly viewers: ReadonlySet<Viewer>,
  ) {
    super(context.log);
  }

  get pending(): boolean {
    return this.#current !== undefined;
  }

  async ask(typed: string, { timeout = DEFAULT_TIMEOUT_MS, signal }: HandoffOptions = {}): Promise<HandoffOutcome> {
    const instructions = typeof typed === 'string' ? typed.trim() : '';
    if (!instructions || instructions.length > LIMITS.instructionChars)
      throw new RangeError(`Say what the person should do, in 1 to ${LIMITS.instructionChars} characters.`);
    if (!(timeout >= 0 && timeout <= LIMITS.durationMs))
      throw new RangeError('The timeout must be in milliseconds, from 0 (none) to 24 days.');
    if (this.#closed) throw new Error('The stream is closed.');
    if (this.#current) throw new Error('A hand-off is already waiting. Let it end first.');
    signal?.throwIfAborted();
    const { browser, clock, log } = this.context;
    const id = ++this.#asked;
    return new Promise((resolve, reject) => {
      const withdraw = (): void =>
        end(signal?.reason instanceof Error ? signal.reason : new Error('The hand-off was withdrawn.'));
      const cancelTimer = timeout ? clock.after(timeout, () => end('timeout')) : undefined;
      const end = (outcome: HandoffOutcome | Error): void => {
        cancelTimer?.();
        signal?.removeEventListener('abort', withdraw);
        this.#current = undefined;
        browser.invitePerson(false);
        this.#give(undefined);
        log.event('handoff-ended', { handoffId: id, outcome: outcome instanceof Error ? 'withdrawn' : outcome });
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      signal?.addEventListener('abort', withdraw);
      this.#current = { id, instructions, end };
      browser.invitePerson(true);
      this.#give(undefined);
      log.event('handoff-started', { handoffId: id });
    });
  }

  abandon(): void {
    this.#closed = true;
    this.#current?.end(new Error('The stream closed before anyone answered.'));
  }

  admits(viewer: Viewer, isDeliberate: boolean): boolean {
    if (this.#current && !this.holder && isDeliberate) this.#give(viewer);
    return (this.holder ?? viewer) === viewer;
  }

  answer(viewer: Viewer, { id, action }: ClientMessages['handoff_action']): void {
    if (id !== this.#current?.id) return;
    if (action === 'take' || action === 'release') this.#give(action === 'take' ? viewer : undefined);
    else this.#current.end(action === 'done' ? 'done' : 'declined');
  }

  greet(viewer: Viewer): void {
    if (this.#current) this.#describeTo(viewer);
  }

  leave(viewer: Viewer): void {
    if (this.holder === viewer) this.#give(undefined);
  }

  #give(holder: Viewer | undefined): void {
    this.holder = holder;
    for (const viewer of this.viewers) this.#describeTo(viewer);
    this.emit('holder', holder);
  }

  #describeTo(viewer: Viewer): void {
    const current = this.#current;
    const request = current && { id: current.id, instructions: current.instructions, holder: this.holder?.id ?? null };
    viewer.setState({ type: 'handoff', request: request ?? null });
  }
}
