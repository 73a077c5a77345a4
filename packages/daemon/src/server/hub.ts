import { extensionsFor, isGranted, maySend, readUrlSettings } from '@browser-stream/protocol';
import type { ClientMessage, ClientMessages, Extension, Role, ServerMessage } from '@browser-stream/protocol';
import type { WebSocket } from 'ws';
import { describeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { readMessages } from './read-messages.js';
import { Viewer } from './viewer.js';

/** `weight` is the message's size, in the units that the limits on input count. */
type Handler<Message> = (message: Message, viewer: Viewer, weight: number) => unknown;

/** One thing that the daemon does for viewers. */
export interface Capability {
  /** The extensions that it lets the daemon grant. */
  grants?: Extension[];
  /** What a handler throws is shown to the viewer. */
  on?: { [Type in keyof ClientMessages]?: Handler<ClientMessages[Type]> };
  /** Called before the viewer is sent the current state, so that it can bring that state up to date. */
  arrive?(viewer: Viewer): void;
  join?(viewer: Viewer): void;
  leave?(viewer: Viewer): void;
  /** Asked before any message that drives the browser. */
  mayDrive?(viewer: Viewer, message: ClientMessage): boolean;
}

/** Connects viewers to capabilities, and keeps the state that a new viewer must be told. */
export class Hub {
  readonly viewers = new Set<Viewer>();
  readonly #capabilities: Capability[] = [];
  readonly #state = new Map<string, { message: ServerMessage; text: string }>();
  #joined = 0;

  constructor(
    private readonly fileBytes: number,
    private readonly browser: { isMac: boolean },
  ) {}

  use(...capabilities: Capability[]): void {
    this.#capabilities.push(...capabilities);
  }

  broadcast(message: ServerMessage, state?: string, text = JSON.stringify(message)): void {
    for (const viewer of this.viewers) viewer.send(message, state, text);
  }

  /** Broadcasts a message if it differs from the last of its type, and keeps it for viewers who join later. */
  setState(message: ServerMessage): void {
    const text = JSON.stringify(message);
    if (this.#state.get(message.type)?.text === text) return;
    this.#state.set(message.type, { message, text });
    this.broadcast(message, message.type, text);
  }

  connect(socket: WebSocket, role: Role, query: URLSearchParams): void {
    const settings = readUrlSettings(query);
    const offered = this.#capabilities.flatMap((capability) => capability.grants ?? []);
    const ext = extensionsFor(role).filter((name) => offered.includes(name) && settings.ext?.includes(name));
    const viewer = new Viewer(++this.#joined, role, settings, ext, socket);
    if (settings.ext) {
      const limits = { messageBytes: LIMITS.messageBytes, fileBytes: this.fileBytes };
      viewer.send({
        type: 'hello',
        ext,
        role,
        viewerId: viewer.id,
        mac: this.browser.isMac,
        limits,
        timestamp: Date.now(),
      });
    }
    for (const capability of this.#capabilities) capability.arrive?.(viewer);
    for (const [state, { message, text }] of this.#state) viewer.send(message, state, text);
    this.viewers.add(viewer);
    for (const capability of this.#capabilities) capability.join?.(viewer);

    readMessages(socket, role, (message, weight) => this.#receive(message, viewer, weight));
    socket.once('close', () => {
      this.viewers.delete(viewer);
      for (const capability of this.#capabilities) capability.leave?.(viewer);
    });
  }

  #receive(message: ClientMessage, viewer: Viewer, weight: number): void {
    if (!isGranted(viewer.extensions, message.type)) return;
    const drives = !maySend('view', message.type);
    if (drives && this.#capabilities.some((capability) => capability.mayDrive?.(viewer, message) === false)) return;
    for (const capability of this.#capabilities) {
      const handle = capability.on?.[message.type] as Handler<ClientMessage> | undefined;
      if (handle)
        (async () => handle(message, viewer, weight))().catch((error: unknown) =>
          viewer.notify(`${message.type}-failed`, describeError(error)),
        );
    }
  }
}
