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

const RETRY_COPY_MS = 10_000;
const RETURN_POLL_MS = 3000;

/** Owns the client: one for each `src`, for as long as the element is in a document. */
export class ConnectionController implements ReactiveController {
  client?: StreamClient;
  state: ElementState = 'idle';
  /** The picture's width over its height. Undefined until there is one. */
  ratio?: number;
  #failure?: StreamError;
  #src = '';
  #token?: TokenSource;
  #tokenSetAt = -Infinity;
  #returnTimer?: ReturnType<typeof setTimeout>;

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
    if (src === this.#src && this.client) {
      this.client.configure(this.settings());
      return this.#passOnToken(this.client);
    }
    if (src === this.#src) return;
    this.#token = host.token;

    const canvas = find<HTMLCanvasElement>(host, 'canvas')!;
    const last = this.client;
    this.client = this.#failure = undefined;
    this.followers.forEach((follower) => follower.detach?.());
    last?.close();
    this.#clearPicture();
    this.#src = src;
    this.#show(src ? this.#connect(src, canvas) : 'idle');
    if (this.#failure) announce(host, 'stream-error', this.#failure);
  }

  #passOnToken(client: StreamClient): void {
    const [before, token] = [this.#token, this.host.token];
    if (token === before) return;
    this.#token = token;
    // A framework passes a new copy of the same function on each render. That is called when a token is next needed.
    const isCopy = typeof token === 'function' && String(token) === String(before);
    const mayRetry = client.error?.code === 'refused' && performance.now() - this.#tokenSetAt > RETRY_COPY_MS;
    if (isCopy && !mayRetry) return;
    this.#tokenSetAt = performance.now();
    client.setToken(this.#tokenSource());
  }

  #tokenSource(): TokenSource | undefined {
    const { host } = this;
    return typeof host.token === 'function' ? () => (host.token as () => string)() : (host.token ?? undefined);
  }

  /** Frees the pixels, and keeps a picture from standing for a stream that is not, or no longer, ours to see. */
  #clearPicture(): void {
    if (!this.ratio) return;
    Object.assign(find<HTMLCanvasElement>(this.host, 'canvas')!, { width: 0, height: 0 });
    this.ratio = undefined;
  }

  /** A daemon that ended for being idle may be started again. */
  #awaitReturn(client: StreamClient): void {
    const isAwaited = (): boolean => client === this.client && client.state === 'closed';
    const ask = async (): Promise<void> => {
      if (!isAwaited()) return;
      const isBack =
        !document.hidden &&
        (await fetch(client.routeUrl('healthz')!).then(
          ({ ok }) => ok,
          () => false,
        ));
      if (!isBack) this.#awaitReturn(client);
      else if (isAwaited()) client.reconnect();
    };
    clearTimeout(this.#returnTimer);
    this.#returnTimer = setTimeout(ask, RETURN_POLL_MS);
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
    const token = this.#tokenSource();
    let client: StreamClient;
    try {
      client = this.client = new StreamClient(src, { ...this.settings(), token, renderer: new CanvasRenderer(canvas) });
    } catch (error) {
      if (!(error instanceof StreamError)) throw error;
      this.#failure = error;
      return 'closed';
    }
    client.on('state', (state) => {
      if (client !== this.client) return;
      if (client.error?.code === 'refused') this.#clearPicture();
      if (state === 'closed' && client.error?.code === 'disconnected') this.#awaitReturn(client);
      this.#show(state);
    });
    client.on('frame', (frame) => {
      const ratio = frame.width / frame.height;
      if (ratio !== this.ratio) {
        this.ratio = ratio;
        // At once, so that a listener for the frame finds the canvas laid out for it.
        find(host, '.stage')?.style.setProperty('--_bs-ratio', String(ratio));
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
