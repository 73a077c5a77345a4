import type { ClientMessage, HandoffRequest } from '@browser-stream/protocol';
import type { Presence } from '../../browser/presence.js';
import { LIMITS } from '../../limits.js';
import type { Capability, Hub } from '../hub.js';
import type { Viewer } from '../viewer.js';
import { isDeliberate } from './input.js';

/** How a request for help ended. */
export type HandoffOutcome = 'done' | 'declined' | 'timeout';

/** Options of `handoff`. */
export interface HandoffOptions {
  /** In milliseconds. Five minutes by default, and 0 for none. */
  timeout?: number;
  /** Withdraws the request, which then rejects. */
  signal?: AbortSignal;
}

const DEFAULT_TIMEOUT_MS = 5 * 60 * 1000;

/** Asks the viewers for help. Meanwhile the first to act holds control, until they let go or drop. */
export class Handoff implements Capability {
  readonly grants: Capability['grants'] = ['handoff.1'];
  #current?: HandoffRequest & { end(outcome: HandoffOutcome | Error): void };
  #asked = 0;
  #closed = false;

  constructor(
    private readonly hub: Hub,
    private readonly presence: Presence,
    private readonly releaseInput: (viewer: Viewer) => void,
  ) {}

  readonly on: Capability['on'] = {
    handoff_action: ({ id, action }, viewer) => {
      if (id !== this.#current?.id) return;
      if (action === 'take' || action === 'release') this.#give(action === 'take' ? viewer.id : null);
      else this.#current.end(action === 'done' ? 'done' : 'declined');
    },
  };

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
    return new Promise((resolve, reject) => {
      const withdraw = (): void =>
        end(signal?.reason instanceof Error ? signal.reason : new Error('The hand-off was withdrawn.'));
      const timer = timeout ? setTimeout(() => end('timeout'), timeout) : undefined;
      const end = (outcome: HandoffOutcome | Error): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', withdraw);
        this.#current = undefined;
        this.presence.invite(false);
        this.#give(null);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      signal?.addEventListener('abort', withdraw);
      this.#current = { id: ++this.#asked, instructions, holder: null, end };
      this.presence.invite(true);
      this.#give(null);
    });
  }

  abandon(): void {
    this.#closed = true;
    this.#current?.end(new Error('The stream closed before anyone answered.'));
  }

  mayDrive(viewer: Viewer, message: ClientMessage): boolean {
    if (!this.#current || message.type === 'resize') return true;
    if (this.#current.holder === null && isDeliberate(message)) this.#give(viewer.id);
    return (this.#current.holder ?? viewer.id) === viewer.id;
  }

  leave(viewer: Viewer): void {
    if (this.#current?.holder === viewer.id) this.#give(null);
  }

  #give(holder: number | null): void {
    const current = this.#current;
    if (current) current.holder = holder;
    // From here on their releases would not get through.
    if (holder !== null) for (const viewer of this.hub.viewers) if (viewer.id !== holder) this.releaseInput(viewer);
    this.hub.setState({
      type: 'handoff',
      request: current ? { id: current.id, instructions: current.instructions, holder } : null,
    });
  }
}
