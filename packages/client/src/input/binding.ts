import { Modifier, type ClientMessage } from '@browser-stream/protocol';
import type { StreamClient } from '../stream-client.js';
import type { StreamError } from '../stream-error.js';
import { placePicture, toRemote, type Placement, type Point } from './geometry.js';

const MOVE_INTERVAL_MS = 12;

type Modifiers = Pick<KeyboardEvent, 'altKey' | 'ctrlKey' | 'metaKey' | 'shiftKey'>;

/** What the parts of `bindInput` share: the canvas, their listeners' lifetime, and one ordered way out. */
export class Binding {
  readonly #abort = new AbortController();
  readonly #releasers: (() => void)[] = [];
  #move?: ClientMessage;
  #moveTimer?: ReturnType<typeof setTimeout>;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly client: StreamClient,
    readonly report: (error: StreamError) => void,
  ) {}

  listen<Type extends keyof HTMLElementEventMap>(
    target: EventTarget,
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ): void {
    target.addEventListener(type, listener as EventListener, { signal: this.#abort.signal, passive: false });
  }

  onUnbind(undo: () => void): void {
    this.#abort.signal.addEventListener('abort', undo);
  }

  /** Registers how to let go of what a part holds down. */
  onRelease(release: () => void): void {
    this.#releasers.push(release);
  }

  releaseAll(): void {
    this.#move = undefined;
    this.#releasers.forEach((release) => release());
  }

  unbind(): void {
    this.releaseAll();
    clearTimeout(this.#moveTimer);
    this.#abort.abort();
  }

  place(): Placement | undefined {
    const { frame } = this.client;
    return frame && this.canvas.offsetWidth ? placePicture(this.canvas, frame) : undefined;
  }

  locate({ clientX: x, clientY: y }: { clientX: number; clientY: number }): (Point & { inside: boolean }) | undefined {
    const place = this.place();
    return place && toRemote(place, { x, y });
  }

  /** Cmd stands for Control, unless the remote browser is on a Mac too. */
  modifiers({ altKey, ctrlKey, metaKey, shiftKey }: Modifiers): number {
    const command = this.client.latest.hello?.mac ? Modifier.Meta : Modifier.Control;
    return (
      (altKey ? Modifier.Alt : 0) |
      (ctrlKey ? Modifier.Control : 0) |
      (metaKey ? command : 0) |
      (shiftKey ? Modifier.Shift : 0)
    );
  }

  /** Sends any waiting move first, so that nothing passes it. */
  send(message?: ClientMessage): void {
    if (this.#move) this.client.send(this.#move);
    this.#move = undefined;
    if (message) this.client.send(message);
  }

  /** The first move goes at once. Later ones replace each other until the interval is over and the socket is clear. */
  sendMove(message: ClientMessage): void {
    if (this.#move && this.#move.type !== message.type) this.send();
    this.#move = this.client.state === 'live' ? message : undefined;
    if (this.#moveTimer === undefined) this.#pumpMoves();
  }

  #pumpMoves(): void {
    this.#moveTimer = this.#move && setTimeout(() => this.#pumpMoves(), MOVE_INTERVAL_MS);
    if (!this.client.bufferedAmount) this.send();
  }
}
