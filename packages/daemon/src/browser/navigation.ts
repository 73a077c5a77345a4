import { EventEmitter } from 'node:events';
import { describeError, ignore, within } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Supervisor } from './supervisor.js';
import type { Tab } from './tab.js';
import type { Tabs } from './tabs.js';

export interface NavigationState {
  canGoBack: boolean;
  canGoForward: boolean;
  loading: boolean;
}

const RESPONSE_WAIT_MS = 30_000;
const PARSE_WAIT_MS = 5000;
// Both leave something to look at: a download or an empty answer keeps the page, and a 401 raises a prompt.
const HARMLESS = ['net::ERR_ABORTED', 'net::ERR_INVALID_AUTH_CREDENTIALS'];

/** What a browser's own toolbar does: the address, history and tabs. */
export class Navigation extends EventEmitter<{ state: [NavigationState] }> {
  readonly #loading = new WeakSet<Tab>();
  #opening = 0;

  constructor(
    private readonly supervisor: Supervisor,
    private readonly tabs: Tabs,
  ) {
    super();
    tabs.on('added', (tab) => {
      const setLoading = (frameId: string, loading: boolean): void => {
        if (frameId !== tab.targetId) return;
        this.#loading[loading ? 'add' : 'delete'](tab);
        void this.#report(tab);
      };
      tab.cdp.on('Page.frameStartedLoading', ({ frameId }) => setLoading(frameId, true));
      tab.cdp.on('Page.frameStoppedLoading', ({ frameId }) => setLoading(frameId, false));
    });
    tabs.on('active', (tab) => tab && void this.#report(tab));
    tabs.on('navigated', (tab) => void this.#report(tab));
  }

  /** Navigates the active tab, and resolves once the page is parsed or is plainly on its way. */
  async open(url: URL): Promise<{ url: string; title: string }> {
    await this.tabs.settled();
    const tab = this.tabs.active ?? (await this.openTab());
    await tab.unstick();
    const parsed = tab.nextDocument();
    const navigated = tab.cdp
      .send('Page.navigate', { url: url.href })
      .catch((error: unknown) => ({ errorText: describeError(error), loaderId: undefined }));
    const { errorText, loaderId } = (await within(RESPONSE_WAIT_MS, navigated)) ?? { errorText: 'no answer in 30 s' };
    if (errorText && !HARMLESS.includes(errorText)) {
      throw new Error(
        `Could not open ${url.href.slice(0, 200)} (${errorText}). Check the address, and that the site is up.`,
      );
    }
    if (loaderId && !errorText) await within(PARSE_WAIT_MS, parsed);
    await this.tabs.refreshTitle(tab);
    return { url: tab.url, title: tab.title };
  }

  async go(action: 'back' | 'forward' | 'reload' | 'stop', checkAllowed: (url: URL) => void): Promise<void> {
    const tab = this.tabs.active;
    if (!tab) return;
    if (action === 'stop') return tab.tell('Page.stopLoading');
    await tab.unstick();
    if (action === 'reload') return tab.tell('Page.reload');
    const { entries, currentIndex } = await tab.cdp.send('Page.getNavigationHistory');
    const entry = entries[currentIndex + (action === 'back' ? -1 : 1)];
    if (!entry) return;
    checkAllowed(new URL(entry.url));
    tab.tell('Page.navigateToHistoryEntry', { entryId: entry.id });
  }

  async openTab(): Promise<Tab> {
    if (this.tabs.all.length + this.#opening >= LIMITS.tabs)
      throw new Error(`${LIMITS.tabs} tabs are open, which is the limit. Close one first.`);
    const { context } = this.supervisor.require();
    this.#opening++;
    const page = await context.newPage().finally(() => this.#opening--);
    const tab = await this.tabs.track(page);
    if (!tab) throw new Error('The new tab closed at once. Try again.');
    return tab;
  }

  selectTab(id: string | undefined): void {
    const tab = this.#find(id);
    tab.tell('Page.bringToFront');
    this.tabs.activate(tab);
  }

  async closeTab(id: string | undefined): Promise<void> {
    const tab = this.#find(id);
    // Closing the last tab would end a browser that has a window, so another takes its place first.
    if (this.tabs.all.length === 1) await this.openTab();
    tab.tell('Page.close');
  }

  #find(id: string | undefined): Tab {
    const tab = this.tabs.all.find((candidate) => candidate.id === id);
    if (!tab) throw new Error('That tab is no longer open.');
    return tab;
  }

  async #report(tab: Tab): Promise<void> {
    const history = tab === this.tabs.active && (await tab.cdp.send('Page.getNavigationHistory').catch(ignore));
    if (!history || tab !== this.tabs.active) return;
    const { currentIndex, entries } = history;
    this.emit('state', {
      canGoBack: currentIndex > 0,
      canGoForward: currentIndex < entries.length - 1,
      loading: this.#loading.has(tab),
    });
  }
}
