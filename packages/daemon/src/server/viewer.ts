import { isGranted, type Extension, type Role, type ServerMessage, type UrlSettings } from '@browser-stream/protocol';
import type { WebSocket } from 'ws';
import { EventQueue } from '../delivery/event-queue.js';
import { LIMITS } from '../limits.js';

export function lostLinesNotice(count: number): ServerMessage {
  return { type: 'notice', code: 'console-lost', message: `${count} console lines were dropped.`, count };
}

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
        describeLoss: (lines) => (this.has('notices.1') ? JSON.stringify(lostLinesNotice(lines)) : undefined),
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

  /** Writes a picture past the event queue. */
  writePicture(data: Uint8Array, binary: boolean, taken: () => void): void {
    this.socket.send(data, { binary }, taken);
  }
}
