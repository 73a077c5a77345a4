import type { ServerMessages } from '@browser-stream/protocol';
import { Emitter } from '../emitter.js';
import type { TurnOptions, TurnResult } from '../options.js';

/**
 * Whether it is the agent's turn. It stops being so when a person takes control, and is so again once they have handed
 * back and the page has been put as they found it.
 */
export class AgentTurn extends Emitter<{ resumed: [TurnResult]; state: [] }> {
  isPaused = false;
  #changed = false;
  #workedAnyway = false;
  /** Agents whose commands we can hold, and callers that are waiting for their turn. */
  #obedient = 0;

  /** What viewers may truthfully say about the agent. */
  get state(): ServerMessages['control']['agent'] {
    if (!this.isPaused) return 'unknown';
    if (this.#workedAnyway) return 'working';
    return this.#obedient ? 'paused' : 'unknown';
  }

  pause(): void {
    this.isPaused = true;
  }

  /** A person has acted on the browser. */
  noteChange(): void {
    this.#changed ||= this.isPaused;
  }

  /** The page got input, or was navigated, by something other than a viewer. */
  noteAgentActed(): void {
    if (!this.isPaused || this.#workedAnyway) return;
    this.#workedAnyway = true;
    this.emit('state');
  }

  resume(): void {
    if (!this.isPaused) return;
    const changed = this.#changed;
    this.isPaused = this.#changed = this.#workedAnyway = false;
    this.emit('resumed', { changed });
  }

  /** Counts an agent as one that waits for its turn, until the returned function is called. */
  addObedientAgent(): () => void {
    this.#obedient++;
    this.emit('state');
    return () => {
      this.#obedient--;
      this.emit('state');
    };
  }

  async wait({ signal }: TurnOptions = {}): Promise<TurnResult> {
    signal?.throwIfAborted();
    if (!this.isPaused) return { changed: false };
    const stops = [this.addObedientAgent()];
    return new Promise<TurnResult>((resolve, reject) => {
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener('abort', abort);
      stops.push(this.on('resumed', resolve), () => signal?.removeEventListener('abort', abort));
    }).finally(() => stops.forEach((stop) => stop()));
  }
}
