import type { ClientMessages } from '@browser-stream/protocol';
import { Problem } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import type { HandoffOutcome } from '../../log/events.js';
import type { HandoffOptions } from '../../options.js';
import type { SessionContext } from '../context.js';
import type { Control } from '../control.js';
import type { Viewer } from '../viewer.js';

const DEFAULT_TIMEOUT_MS = 5 * 60 * 1000;

interface Request {
  id: number;
  instructions: string;
  /** Epoch milliseconds. */
  expiresAt?: number;
  end(outcome: HandoffOutcome | Error): void;
}

/** Asks the viewers for help. Meanwhile anyone may act, and the first who does holds control. */
export class Handoff {
  #current?: Request;
  #asked = 0;
  #closed = false;

  constructor(
    private readonly context: SessionContext,
    private readonly viewers: ReadonlySet<Viewer>,
    private readonly control: Control<Viewer>,
    /** Resolves when the pages are as the person found them. */
    private readonly restored: () => Promise<unknown>,
  ) {
    control.on('change', () => this.#asked && this.viewers.forEach((viewer) => this.#describeTo(viewer)));
  }

  get pending(): boolean {
    return this.#current !== undefined;
  }

  get instructions(): string | undefined {
    return this.#current?.instructions;
  }

  /** Throws at once if it cannot ask. Otherwise `outcome` settles when the request ends. */
  ask(
    typed: string,
    { timeout = DEFAULT_TIMEOUT_MS, signal }: HandoffOptions = {},
  ): { id: number; outcome: Promise<HandoffOutcome> } {
    const instructions = typeof typed === 'string' ? typed.trim() : '';
    if (!instructions || instructions.length > LIMITS.instructionChars)
      throw new RangeError(`Say what the person should do, in 1 to ${LIMITS.instructionChars} characters.`);
    if (!(typeof timeout === 'number' && timeout >= 0 && timeout <= LIMITS.durationMs))
      throw new RangeError('The timeout must be in milliseconds, from 0 (none) to 24 days.');
    if (this.#closed) throw new Problem('The stream is closed.');
    if (this.#current) throw new Problem('A hand-off is already waiting. Let it end first.');
    signal?.throwIfAborted();
    const { clock, log } = this.context;
    const id = ++this.#asked;
    const outcome = new Promise<HandoffOutcome>((resolve, reject) => {
      const withdraw = (): void =>
        end(signal?.reason instanceof Error ? signal.reason : new Error('The hand-off was withdrawn.'));
      const cancelTimer = timeout ? clock.after(timeout, () => end('timeout')) : undefined;
      const end = (outcome: HandoffOutcome | Error): void => {
        cancelTimer?.();
        signal?.removeEventListener('abort', withdraw);
        this.#current = undefined;
        this.control.endInvitation(outcome === 'done' || outcome === 'declined');
        log.event('handoff-ended', { handoffId: id, outcome: outcome instanceof Error ? 'withdrawn' : outcome });
        if (outcome instanceof Error) reject(outcome);
        else resolve(this.restored().then(() => outcome));
      };
      signal?.addEventListener('abort', withdraw);
      this.#current = { id, instructions, expiresAt: timeout ? Date.now() + timeout : undefined, end };
      this.control.invite();
      log.event('handoff-started', { handoffId: id });
    });
    return { id, outcome };
  }

  abandon(): void {
    this.#closed = true;
    this.#current?.end(new Error('The stream closed before anyone answered.'));
  }

  answer(viewer: Viewer, { id, action }: ClientMessages['handoff_action']): void {
    if (id !== this.#current?.id) return;
    if (action === 'take') this.control.take(viewer);
    else if (action === 'release') this.control.release(viewer, 'handed-back');
    else this.#current.end(action === 'done' ? 'done' : 'declined');
  }

  greet(viewer: Viewer): void {
    if (this.#current) this.#describeTo(viewer);
  }

  #describeTo(viewer: Viewer): void {
    const { id, instructions = '', expiresAt } = this.#current ?? {};
    const holder = this.control.holder?.id ?? null;
    viewer.setState({ type: 'handoff', request: id ? { id, instructions, holder, expiresAt } : null });
  }
}
