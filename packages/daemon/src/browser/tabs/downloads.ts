import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { Download as PlaywrightDownload } from 'playwright-core';
import { Emitter } from '../../emitter.js';
import { describeLimit, LIMITS } from '../../limits.js';
import type { Connection } from '../connection/connection.js';
import type { Supervisor } from '../connection/supervisor.js';
import type { FrameSession } from './frame-sessions.js';
import type { TabList } from './tab-list.js';
import type { Tab } from './tab.js';

export interface DownloadProgress {
  guid: string;
  /** Given when it starts. */
  name?: string;
  bytes?: number;
  totalBytes?: number;
  /** Given when it is complete. */
  file?: { path: string; isOurs: boolean };
  failure?: string;
}

interface BrowserProgress {
  guid: string;
  state: string;
  receivedBytes: number;
  totalBytes: number;
}

const UNREADABLE = 'It was saved by the remote browser, where this stream cannot read it.';
const STOPPED = 'The download was stopped.';
const TOO_MANY = `${LIMITS.runningDownloads} downloads are running, which is the limit.`;
// The browser's own event for a download, where there is one, comes right after the page's.
const BROWSER_EVENT_WAIT_MS = 250;

/** Follows downloads without changing where an agent's own go. In a browser that we launched, it also limits them. */
export class Downloads extends Emitter<{ progress: [DownloadProgress] }> {
  /** Those that the browser itself reports, which are the ones whose file we can find. */
  readonly #reportedByBrowser = new Set<string>();
  readonly #running = new Set<string>();

  constructor(
    supervisor: Supervisor,
    tabs: TabList,
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {
    super(tabs.log);
    supervisor.on('connected', (connection) => connection.kind === 'launched' && this.#followLaunched(connection));
    supervisor.on('lost', () => this.#running.clear());
    tabs.on('added', (tab) => {
      if (tab.connection.kind === 'borrowed') this.#followBorrowed(tab);
      else tab.frames.on('opened', (session) => this.#followPage(tab, session));
    });
  }

  /** An agent that connects later sets a folder of its own. Our events go on, and name the file wherever it went. */
  #followLaunched(connection: Connection): void {
    const { cdp } = connection;
    cdp.on('Browser.downloadWillBegin', ({ guid, suggestedFilename: name }) => {
      this.#reportedByBrowser.add(guid);
      this.emit('progress', { guid, name });
    });
    cdp.on('Browser.downloadProgress', (progress) => {
      const { guid, state, receivedBytes: bytes, totalBytes, filePath: path = join(this.folder, guid) } = progress;
      const file = state === 'completed' ? { path, isOurs: dirname(path) === this.folder } : undefined;
      const failure = this.#enforceLimits(connection, progress) ?? (state === 'canceled' ? STOPPED : undefined);
      this.emit('progress', { guid, bytes, totalBytes, file, failure });
    });
    cdp.post('Browser.setDownloadBehavior', {
      behavior: 'allowAndName',
      downloadPath: this.folder,
      eventsEnabled: true,
    });
  }

  /** For an attached browser, or a context of the agent's own, the page's events are all that we get. */
  #followPage({ connection, browserContextId }: Tab, { cdp }: FrameSession): void {
    cdp.on('Page.downloadWillBegin', ({ guid, suggestedFilename: name }) => {
      const announce = (): unknown =>
        this.#reportedByBrowser.delete(guid) || this.emit('progress', { guid, name, failure: UNREADABLE });
      setTimeout(announce, BROWSER_EVENT_WAIT_MS).unref();
    });
    if (connection.kind === 'launched')
      cdp.on('Page.downloadProgress', (progress) => this.#enforceLimits(connection, progress, browserContextId));
  }

  #followBorrowed(tab: Tab): void {
    const follow = this.log.guard('following a download', async (download: PlaywrightDownload) => {
      const guid = randomUUID();
      this.emit('progress', { guid, name: download.suggestedFilename() });
      const outcome = await download.path().then(
        (path) => ({ file: { path, isOurs: false } }),
        () => ({ failure: UNREADABLE }),
      );
      this.emit('progress', { guid, ...outcome });
    });
    tab.page.on('download', follow);
    tab.on('closed', () => tab.page.off('download', follow));
  }

  /** Cancels a download that is past a limit, whoever began it, and returns the reason. */
  #enforceLimits({ cdp }: Connection, progress: BrowserProgress, browserContextId?: string): string | undefined {
    const { guid, state, receivedBytes, totalBytes } = progress;
    if (state !== 'inProgress') return void this.#running.delete(guid);
    const tooLarge = Math.max(receivedBytes, totalBytes) > this.maxBytes;
    const tooMany = !this.#running.has(guid) && this.#running.size >= LIMITS.runningDownloads;
    if (!tooLarge && !tooMany) return void this.#running.add(guid);
    const reason = tooLarge ? `It is over ${describeLimit(this.maxBytes)}.` : TOO_MANY;
    this.log.warn('A download was stopped', { reason });
    cdp.post('Browser.cancelDownload', { guid, browserContextId });
    return reason;
  }
}
