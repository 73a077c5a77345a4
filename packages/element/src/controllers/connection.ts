import {
  CanvasRenderer,
  StreamClient,
  StreamError,
  type StreamSettings,
  type TokenSource,
} from '@browser-stream/client';
import type { ReactiveController } from 'lit';
import { announce, type ElementState } from '../events.js';
import { find, type ClientController, type Host } from './host.js';

interface ConnectionHost extends Host {
  readonly src: string | undefined;
  readonly token: TokenSource | undefined;
}

const REDRAWN_FOR = ['hello', 'status', 'tabs', 'url', 'navigation', 'watching', 'error'] as const;

/** Owns the client: one for each `src` and `token`, for as long as the element is in a document. */
export class ConnectionController implements ReactiveController {
  client?: StreamClient;
  state: ElementState = 'idle';
  /** The picture's width over its height. Undefined until there is one. */
  ratio?: number;
  #failure?: StreamError;
  #src = '';
  #token?: TokenSource;

  constructor(
    private readonly host: ConnectionHost,
    private readonly settings: () => StreamSettings,
    private readonly followers: ClientController[],
  ) {
    host.addController(this);
  }

  get error(): StreamError | undefined {
    return this.#failure ?? this.client?.error;
  }

  hostConnected(): void {
    this.host.requestUpdate();
  }

  /** A move in the DOM is a removal and an insertion. By the next update the element is back, and nothing happens. */
  hostDisconnected(): void {
    this.host.requestUpdate();
  }

  hostUpdated(): void {
    const { host } = this;
    const src = (host.isConnected && host.src?.trim()) || '';
    // A framework passes a new function on each render, and that is no reason to reconnect.
    const tokenChanged =
      host.token !== this.#token && !(typeof host.token === 'function' && typeof this.#token === 'function');
    this.#token = host.token;
    if (src === this.#src && !tokenChanged) return this.client?.configure(this.settings());

    const canvas = find<HTMLCanvasElement>(host, 'canvas')!;
    const last = this.client;
    this.client = this.#failure = undefined;
    this.followers.forEach((follower) => follower.detach?.());
    last?.close();
    if (src !== this.#src && this.ratio) {
      // Frees the pixels, and keeps one stream's picture from standing in for another's.
      canvas.width = canvas.height = 0;
      this.ratio = undefined;
    }
    this.#src = src;
    this.#show(src ? this.#connect(src, canvas) : 'idle');
    if (this.#failure) announce(host, 'stream-error', this.#failure);
  }

  #show(state: ElementState): void {
    const changed = state !== this.state;
    this.state = state;
    if (this.host.getAttribute('state') !== state) this.host.setAttribute('state', state);
    // Lit warns of an update that is requested during one.
    queueMicrotask(() => this.host.requestUpdate());
    if (changed) announce(this.host, 'stream-state', { state });
  }

  #connect(src: string, canvas: HTMLCanvasElement): ElementState {
    const { host } = this;
    const token = typeof host.token === 'function' ? () => (host.token as () => string)() : (host.token ?? undefined);
    let client: StreamClient;
    try {
      client = this.client = new StreamClient(src, { ...this.settings(), token, renderer: new CanvasRenderer(canvas) });
    } catch (error) {
      if (!(error instanceof StreamError)) throw error;
      this.#failure = error;
      return 'closed';
    }
    client.on('state', (state) => client === this.client && this.#show(state));
    client.on('frame', (frame) => {
      const ratio = frame.width / frame.height;
      if (ratio !== this.ratio) {
        this.ratio = ratio;
        // At once, so that a listener for the frame finds the canvas laid out for it.
        find(host, '.stage')?.style.setProperty('--ratio', String(ratio));
        host.requestUpdate();
      }
      announce(host, 'stream-frame', frame);
    });
    client.on('status', (message) => announce(host, 'stream-status', message));
    client.on('tabs', (message) => announce(host, 'stream-tabs', message));
    client.on('url', (message) => announce(host, 'stream-url', message));
    client.on('console', (message) => announce(host, 'stream-console', message));
    client.on('page_error', (message) => announce(host, 'stream-console', message));
    client.on('error', (error) => announce(host, 'stream-error', error));
    for (const type of REDRAWN_FOR) client.on(type, () => host.requestUpdate());
    this.followers.forEach((follower) => follower.attach(client));
    return client.state;
  }
}
