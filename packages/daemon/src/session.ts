import { join } from 'node:path';
import { clampDimension, clampQuality, CloseCode } from '@browser-stream/protocol';
import { parseAddress } from './address.js';
import { attacher } from './browser/attach.js';
import type { Connector } from './browser/connection.js';
import { launcher } from './browser/launch.js';
import { RemoteBrowser } from './browser/remote-browser.js';
import { DEFAULT_VIEWPORT } from './browser/viewport.js';
import { systemClock } from './delivery/clock.js';
import { IdleTimer } from './delivery/idle-timer.js';
import { Feed } from './encode/feed.js';
import { warmUp } from './encode/warm-up.js';
import { ignore } from './errors.js';
import type { DaemonOptions } from './options.js';
import { createScratch, removeFolder } from './scratch.js';
import { consoleFeed } from './server/capabilities/console.js';
import { downloads } from './server/capabilities/downloads.js';
import { Handoff } from './server/capabilities/handoff.js';
import { input, isDeliberate } from './server/capabilities/input.js';
import { navigation } from './server/capabilities/navigation.js';
import { pageState } from './server/capabilities/page-state.js';
import { pictures } from './server/capabilities/pictures.js';
import { prompts } from './server/capabilities/prompts.js';
import { resize } from './server/capabilities/resize.js';
import { text } from './server/capabilities/text.js';
import { uploads } from './server/capabilities/uploads.js';
import { Endpoint } from './server/endpoint.js';
import { Hub } from './server/hub.js';
import { Transfers } from './server/transfers.js';

const DEFAULT_QUALITY = 80;
const DEFAULT_FILE_BYTES = 100 * 1024 * 1024;

/** One browser and its stream: the place where the layers are put together. */
export class Session {
  readonly browser: RemoteBrowser;
  readonly feed: Feed;
  readonly hub: Hub;
  readonly endpoint: Endpoint;
  readonly idle: IdleTimer;
  readonly handoff: Handoff;
  /** Resolves when the session has ended, for whatever reason. */
  readonly closed: Promise<void>;
  #markClosed = (): void => {};
  #closing?: Promise<void>;

  /** Launches or attaches, unless `borrow` gives a browser. If it rejects, nothing is left running. */
  static async start(options: DaemonOptions, borrow?: Connector, signal?: AbortSignal): Promise<Session> {
    const url = options.url === undefined ? undefined : parseAddress(options.url);
    const { scale = 1 } = options;
    if (!(scale >= 1 && scale <= 4)) throw new RangeError(`A scale of ${scale} is out of range. Use 1 to 4.`);

    const scratch = await createScratch();
    let session: Session | undefined;
    try {
      session = new Session(options, scratch, borrow);
      signal?.throwIfAborted();
      signal?.addEventListener('abort', () => void session?.close());
      // The port comes first, since finding it taken is quicker than starting a browser.
      await session.endpoint.open();
      await Promise.all([session.browser.start(), warmUp()]);
      if (url) await session.browser.navigation.open(url);
      signal?.throwIfAborted();
      session.idle.start();
      return session;
    } catch (error) {
      await (session ? session.close() : removeFolder(scratch));
      throw error;
    }
  }

  private constructor(
    options: DaemonOptions,
    private readonly scratch: string,
    borrow?: Connector,
  ) {
    const { maxFileBytes = DEFAULT_FILE_BYTES, idleTimeoutMs = 0, viewport = DEFAULT_VIEWPORT } = options;
    const foreign = borrow ?? (options.cdp === undefined ? undefined : attacher(String(options.cdp)));
    const browser = (this.browser = new RemoteBrowser(foreign ?? launcher({ ...options, scratch, viewport }), {
      viewport: foreign ? options.viewport : viewport,
      scale: options.scale ?? 1,
      downloadFolder: join(scratch, 'downloads'),
    }));
    const hub = (this.hub = new Hub(maxFileBytes, browser.input));
    this.feed = new Feed(clampQuality(options.quality) ?? DEFAULT_QUALITY);
    this.closed = new Promise((resolve) => (this.#markClosed = resolve));
    this.idle = new IdleTimer(
      systemClock,
      idleTimeoutMs,
      () => this.handoff.pending || browser.recorder.recording,
      () => void this.close(CloseCode.Idle, 'The browser was closed after being idle.'),
    );
    const transfers = new Transfers();
    this.endpoint = new Endpoint(
      {
        accept:
          async ({ role }, query) =>
          (socket) =>
            hub.connect(socket, role, query),
        transfer: (id, request, response) => transfers.serve(id, request, response),
        isHealthy: () => Boolean(browser.supervisor.connection),
      },
      options,
    );

    const driving = input(browser);
    this.handoff = new Handoff(hub, browser.presence, driving.release);
    hub.use(
      pageState(hub, browser),
      consoleFeed(hub, browser.log),
      pictures(browser, this.feed, {
        maxWidth: clampDimension(options.maxWidth),
        maxHeight: clampDimension(options.maxHeight),
      }),
      driving,
      this.handoff,
      text(hub, browser),
      prompts(hub, browser),
      navigation(hub, browser),
      uploads(browser, transfers, scratch, maxFileBytes),
      downloads(hub, browser, transfers, maxFileBytes),
      {
        mayDrive: (_viewer, message) => {
          if (message.type !== 'resize') this.idle.touch();
          if (isDeliberate(message)) browser.presence.touch();
          return true;
        },
      },
    );
    if (options.allowResize ?? !foreign) hub.use(resize(browser.viewport));
    browser.tabs.on('navigated', () => this.idle.touch());
    browser.supervisor.on('ended', () => void this.close(CloseCode.Shutdown, 'The browser was closed.'));
  }

  close(code: number = CloseCode.Shutdown, reason = 'The stream was shut down.'): Promise<void> {
    return (this.#closing ??= this.#close(code, reason).finally(this.#markClosed));
  }

  async #close(code: number, reason: string): Promise<void> {
    this.idle.stop();
    this.handoff.abandon();
    await this.browser.recorder.stop().catch(ignore);
    await this.endpoint.shut(code, reason);
    await this.browser.supervisor.stop();
    await removeFolder(this.scratch);
  }
}
