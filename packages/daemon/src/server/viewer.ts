import { isGranted, type Extension, type Role, type ServerMessage, type UrlSettings } from '@browser-stream/protocol';
import type { WebSocket } from 'ws';
import { EventQueue } from '../delivery/event-queue.js';
import { LIMITS } from '../limits.js';

/** One connected viewer. */
export class Viewer {
  readonly #events: EventQueue;

  constructor(
    readonly id: number,
    readonly role: Role,
    readonly settings: UrlSettings,
    readonly extensions: readonly Extension[],
    private readonly socket: WebSocket,
  ) {
    this.#events = new EventQueue(
      {
        write: (text, taken) => socket.send(text, taken),
        describeLoss: (lines) => JSON.stringify(this.#describeLoss(lines)),
      },
      { events: LIMITS.queuedEvents, chars: LIMITS.queuedEventBytes },
    );
  }

  has(extension: Extension): boolean {
    return this.extensions.includes(extension);
  }

  /** Queues a message, unless it belongs to an extension that this viewer lacks. */
  send(message: ServerMessage, state?: string, text = JSON.stringify(message)): void {
    if (!isGranted(this.extensions, message.type)) return;
    this.#events.push({ text, state, log: message.type === 'console' || message.type === 'page_error' });
  }

  /** Tells the person why something that they asked for did not happen. */
  notify(code: string, message: string): void {
    this.send({ type: 'notice', code, message });
  }

  /** Tells the viewer of console lines that it will never get. */
  noteLostLines(count: number): void {
    this.#events.noteLoss(count);
  }

  /** Writes a picture past the event queue. */
  writePicture(data: Uint8Array, binary: boolean, taken: () => void): void {
    this.socket.send(data, { binary }, taken);
  }

  #describeLoss(count: number): ServerMessage {
    const message = `${count} console lines were dropped.`;
    // A base viewer has no notices, so it reads of the gap in the console itself.
    return this.has('notices.1')
      ? { type: 'notice', code: 'console-lost', message, count }
      : { type: 'console', level: 'warning', text: `[browser-stream] ${message}`, timestamp: Date.now() };
  }
}
