import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { dirname, join } from 'node:path';
import type { Download as PlaywrightDownload } from 'playwright-core';
import { ignore } from '../errors.js';
import type { Connection } from './connection.js';
import type { FrameSessions } from './frame-sessions.js';
import type { Supervisor } from './supervisor.js';
import type { Tabs } from './tabs.js';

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

const UNREADABLE = 'It was saved by the remote browser, where this stream cannot read it.';
const STOPPED = 'The download was stopped.';

/** Follows downloads without changing where an agent's own go. */
export class Downloads extends EventEmitter<{ progress: [DownloadProgress] }> {
  constructor(
    private readonly supervisor: Supervisor,
    tabs: Tabs,
    sessions: FrameSessions,
    private readonly folder: string,
  ) {
    super();
    const followed = new Set<string>();
    supervisor.on(
      'connected',
      (connection) => connection.kind === 'launched' && this.#followLaunched(connection, followed),
    );
    sessions.on('opened', ({ cdp }) => {
      // For an attached browser, or a context of the agent's own, this is the only word of a download that we get.
      cdp.on('Page.downloadWillBegin', ({ guid, suggestedFilename: name }) => {
        if (supervisor.connection?.kind === 'borrowed') return;
        // The browser's own event, where there is one, comes right after this.
        setTimeout(
          () => followed.delete(guid) || this.emit('progress', { guid, name, failure: UNREADABLE }),
          250,
        ).unref();
      });
    });
    const onDownload = (download: PlaywrightDownload): void => this.#followBorrowed(download);
    tabs.on('added', ({ page }) => supervisor.connection?.kind === 'borrowed' && page.on('download', onDownload));
    tabs.on('removed', ({ page }) => page.off('download', onDownload));
  }

  cancel(guid: string): void {
    const { connection } = this.supervisor;
    if (connection?.kind === 'launched') connection.cdp.send('Browser.cancelDownload', { guid }).catch(ignore);
  }

  /** An agent that connects later sets a folder of its own. Our events go on, and name the file wherever it went. */
  #followLaunched({ cdp }: Connection, followed: Set<string>): void {
    cdp.on('Browser.downloadWillBegin', ({ guid, suggestedFilename: name }) => {
      followed.add(guid);
      this.emit('progress', { guid, name });
    });
    cdp.on(
      'Browser.downloadProgress',
      ({ guid, state, receivedBytes: bytes, totalBytes, filePath: path = join(this.folder, guid) }) => {
        const file = state === 'completed' ? { path, isOurs: dirname(path) === this.folder } : undefined;
        this.emit('progress', { guid, bytes, totalBytes, file, failure: state === 'canceled' ? STOPPED : undefined });
      },
    );
    cdp
      .send('Browser.setDownloadBehavior', { behavior: 'allowAndName', downloadPath: this.folder, eventsEnabled: true })
      .catch(ignore);
  }

  #followBorrowed(download: PlaywrightDownload): void {
    const guid = randomUUID();
    this.emit('progress', { guid, name: download.suggestedFilename() });
    download.path().then(
      (path) => this.emit('progress', { guid, file: { path, isOurs: false } }),
      () => this.emit('progress', { guid, failure: UNREADABLE }),
    );
  }
}
