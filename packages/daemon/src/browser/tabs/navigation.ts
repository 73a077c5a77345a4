import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter } from '../../emitter.js';
import { describeError, Problem } from '../../errors.js';
import { within } from '../../timing/within.js';
import type { Tab } from './tab.js';

export interface NavigationState {
  canGoBack: boolean;
  canGoForward: boolean;
  loading: boolean;
}

interface History {
  entries: { id: number; url: string }[];
  currentIndex: number;
}

const PARSE_WAIT_MS = 5000;
const UNRESPONSIVE_MS = 1000;
const CLOSE_AGAIN_MS = 250;
const CLOSE_TRIES = 12;
// Both leave something to look at: a download or an empty answer keeps the page, and a 401 raises a prompt.
const HARMLESS = ['net::ERR_ABORTED', 'net::ERR_INVALID_AUTH_CREDENTIALS'];

// A blank page that always gets a process of its own. Back and Forward pass over it.
export const STEPPING_STONE = 'data:text/html,';

const addressOf = (frame: { url: string; urlFragment?: string; unreachableUrl?: string }): string =>
  frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? '');

export function withPagesOnly({ entries, currentIndex }: History): History {
  // Every tab starts blank, which is no page to go back to.
  const isPage = ({ url }: { url: string }, index: number): boolean =>
    url !== STEPPING_STONE && !(index === 0 && url === 'about:blank' && currentIndex > 0);
  return {
    entries: entries.filter(isPage),
    currentIndex: entries.slice(0, currentIndex + 1).filter(isPage).length - 1,
  };
}

/** One tab's address and history, and what a browser's toolbar does with them. */
export class Navigation extends Emitter<{ state: []; byAgent: []; openingForAgent: [url: string] }> {
  state: NavigationState = { canGoBack: false, canGoForward: false, loading: false };
  #loading = false;
  /** Whether the page or a viewer began the navigation that is under way. Any other is the agent's. */
  #hasKnownCause = false;
  #parsed?: { promise: Promise<void>; resolve(): void };

  constructor(private readonly tab: Tab) {
    super(tab.log);
    const { cdp, targetId } = tab;
    // The first page of a tab that a link or a script opened is not the agent's doing.
    this.#hasKnownCause = tab.openedBy !== undefined;
    cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (frameId === targetId && disposition === 'currentTab') this.#hasKnownCause = true;
    });
    cdp.on('Page.frameStartedNavigating', ({ frameId, url }) => {
      if (frameId === targetId && !this.#hasKnownCause) this.emit('openingForAgent', url);
    });
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      if (!this.#hasKnownCause) this.emit('byAgent');
      this.#hasKnownCause = false;
      return this.#arrive(addressOf(frame), true);
    });
    cdp.on('Page.navigatedWithinDocument', ({ frameId, url }) => frameId === targetId && this.#arrive(url, false));
    cdp.on('Page.frameStartedLoading', ({ frameId }) => frameId === targetId && this.#setLoading(true));
    cdp.on('Page.frameStoppedLoading', ({ frameId }) => frameId === targetId && this.#setLoading(false));
    cdp.on('Page.loadEventFired', () => tab.refreshTitle());
    cdp.on('Page.domContentEventFired', () => {
      this.#parsed?.resolve();
      this.#parsed = undefined;
      return tab.refreshTitle();
    });
  }

  /** Reads where the page is, since it may have navigated before its events were on. */
  async catchUp(): Promise<void> {
    const url = addressOf((await this.tab.cdp.send('Page.getFrameTree')).frameTree.frame);
    if (url) this.#hasKnownCause &&= this.#loading;
    await (url && url !== this.tab.url ? this.#arrive(url, false) : this.#readHistory());
  }

  /** Resolves when the next document has been parsed. */
  nextDocument(): Promise<void> {
    if (!this.#parsed) {
      let resolve = (): void => {};
      this.#parsed = { promise: new Promise<void>((done) => (resolve = done)), resolve };
    }
    return this.#parsed.promise;
  }

  /** Says that the navigation which is about to start is made for a viewer, and not by the agent. */
  expectOwn(): void {
    this.#hasKnownCause = true;
  }

  /** Frees a page that could not be left, because of a dialog or of a script that never yields. */
  async interrupt(): Promise<void> {
    const { cdp, dialogs } = this.tab;
    // The page answers this between tasks, so it never does in a loop.
    const answered = within(
      UNRESPONSIVE_MS,
      cdp.attempt('Runtime.getIsolateId').then(() => true),
    );
    const dismissed = await dialogs.dismissUntil(answered);
    if (await answered) return;
    cdp.post('Runtime.terminateExecution');
    if (dismissed < 2) return;
    // That takes hundreds of turns to stop a loop of dialogs, and a page of the same site would wait for its process.
    this.expectOwn();
    const left = cdp.attempt('Page.navigate', { url: STEPPING_STONE }).then(() => cdp.attempt('Runtime.getIsolateId'));
    await dialogs.dismissUntil(within(PARSE_WAIT_MS, left));
  }

  /** Starts at once, and resolves when the site has answered and the page is parsed or plainly on its way. */
  async open(url: URL): Promise<void> {
    const parsed = this.nextDocument();
    const { errorText, loaderId } = await this.tab.cdp
      .send('Page.navigate', { url: url.href })
      .catch((error: unknown) => ({ errorText: describeError(error), loaderId: undefined }));
    if (errorText && !HARMLESS.includes(errorText)) {
      const address = url.href.slice(0, 200);
      throw new Problem(`Could not open ${address} (${errorText}). Check the address, and that the site is up.`, {
        detail: `${address}, ${errorText}`,
      });
    }
    if (loaderId && !errorText) await within(PARSE_WAIT_MS, parsed);
    await this.tab.refreshTitle();
  }

  async reload(): Promise<void> {
    if (this.tab.url === STEPPING_STONE) return this.step(0, () => {});
    this.expectOwn();
    this.tab.cdp.post('Page.reload');
  }

  stop(): void {
    this.tab.cdp.post('Page.stopLoading');
  }

  /** Goes back or forward by one entry, unless `checkAllowed` throws for its address. */
  async step(by: -1 | 0 | 1, checkAllowed: (url: URL) => void): Promise<void> {
    const { entries, currentIndex } = withPagesOnly(await this.tab.cdp.send('Page.getNavigationHistory'));
    const entry = entries[currentIndex + by];
    if (!entry) return;
    checkAllowed(new URL(entry.url));
    this.expectOwn();
    this.tab.cdp.post('Page.navigateToHistoryEntry', { entryId: entry.id });
  }

  /** Resolves with whether the tab closed. It does not if the page asked the person to stay, and they did. */
  async close(): Promise<boolean> {
    const { tab } = this;
    const refusedBefore = tab.dialogs.refusalsToLeave;
    // Chromium forgets a request to close if a navigation commits while it is being carried out.
    for (let tries = 0; !tab.isClosed; await sleep(CLOSE_AGAIN_MS)) {
      if (tab.dialogs.refusalsToLeave > refusedBefore) return false;
      if (tab.dialogs.isAskingToStay) continue;
      if (++tries <= CLOSE_TRIES) tab.cdp.post('Page.close');
      else tab.connection.cdp.post('Target.closeTarget', { targetId: tab.targetId });
    }
    return true;
  }

  #arrive(url: string, newDocument: boolean): Promise<void> {
    this.tab.describe({ url });
    this.tab.emit('navigated', newDocument);
    return this.#readHistory();
  }

  #setLoading(loading: boolean): Promise<void> {
    // A navigation can end with no new document, as a download does.
    if (!loading) this.#hasKnownCause = false;
    this.#loading = loading;
    return this.#readHistory();
  }

  async #readHistory(): Promise<void> {
    const history = await this.tab.cdp.attempt('Page.getNavigationHistory');
    if (!history) return;
    const { currentIndex, entries } = withPagesOnly(history);
    this.state = {
      canGoBack: currentIndex > 0,
      canGoForward: currentIndex < entries.length - 1,
      loading: this.#loading,
    };
    this.emit('state');
  }
}
