import type { Log } from './log/log.js';

/** Typed events. A listener that fails is logged, and stops neither the other listeners nor the process. */
export class Emitter<Events extends Record<keyof Events, unknown[]>> {
  readonly #listeners = new Map<keyof Events, Set<(...args: never) => void>>();

  constructor(readonly log: Log) {}

  /** Returns a function that stops listening. */
  on<Type extends keyof Events & string>(type: Type, listener: (...args: Events[Type]) => unknown): () => void {
    const guarded = this.log.guard(`a "${type}" event`, listener);
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(guarded));
    return () => void listeners.delete(guarded);
  }

  emit<Type extends keyof Events>(type: Type, ...args: Events[Type]): void {
    // A copy, so that a listener that is added during the event does not get it.
    for (const listener of [...(this.#listeners.get(type) ?? [])]) listener(...(args as never));
  }
}
