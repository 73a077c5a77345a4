import { EventEmitter } from 'node:events';
import type { TabInfo } from '@browser-stream/protocol';
import type { CDPSession, Page } from 'playwright-core';
import { ignore } from '../errors.js';
import type { Connection } from './connection.js';
import type { Supervisor } from './supervisor.js';
import { Tab } from './tab.js';

interface TabEvents {
  added: [Tab];
  removed: [Tab];
  /** Another tab, or none, is now the one that is streamed. */
  active: [Tab | undefined];
  /** Anything in `list()` changed. */
  change: [];
  navigated: [tab: Tab, newDocument: boolean];
}

/** The open tabs, and which of them is streamed. Ids are never reused, even after a relaunch. */
export class Tabs extends EventEmitter<TabEvents> {
  /** In the order in which they were opened. */
  all: Tab[] = [];
  #byRecency: Tab[] = [];
  /** When each target was last opened, navigated or brought forward, as a count of such uses. */
  #usedAt = new Map<string, number>();
  #uses = 0;
  #tracked = new Map<Page, Promise<Tab | undefined>>();
  #opened = 0;
  #unsubscribe: (() => void)[] = [];
  #popupsOnly = false;

  constructor(supervisor: Supervisor) {
    super();
    this.setMaxListeners(0);
    supervisor.on('connected', (connection) => this.#watch(connection));
    supervisor.on('lost', () => this.#forgetAll());
  }

  get active(): Tab | undefined {
    return this.#byRecency.at(-1);
  }

  list(): TabInfo[] {
    const { active } = this;
    return this.all.map(({ id, title, url, targetId }) => ({
      tabId: id,
      title,
      url,
      type: 'page',
      active: id === active?.id,
      targetId,
    }));
  }

  /** The tab of a page, once it is tracked. Undefined for a page that is not streamed. */
  async of(page: Page | null): Promise<Tab | undefined> {
    return page ? this.#tracked.get(page) : undefined;
  }

  /** Resolves when every page seen so far has its tab. */
  async settled(): Promise<void> {
    await Promise.all(this.#tracked.values());
  }

  track(page: Page): Promise<Tab | undefined> {
    if (!this.#tracked.has(page))
      this.#tracked.set(
        page,
        this.#add(page).catch(() => void this.#tracked.delete(page)),
      );
    return this.of(page);
  }

  activate(tab: Tab): void {
    if (!this.all.includes(tab)) return;
    this.#usedAt.set(tab.targetId, ++this.#uses);
    if (tab !== this.active) this.#rank();
  }

  /** Chromium has no reliable event for a new title. */
  async refreshTitle(tab: Tab): Promise<void> {
    const info = await tab.cdp.send('Target.getTargetInfo').catch(ignore);
    if (info && tab.describe({ title: info.targetInfo.title })) this.emit('change');
  }

  #rank(): void {
    const before = this.active;
    const usedAt = ({ targetId }: Tab): number => this.#usedAt.get(targetId) ?? 0;
    this.#byRecency = [...this.all].sort((a, b) => usedAt(a) - usedAt(b));
    if (this.active === before) return;
    this.emit('active', this.active);
    this.emit('change');
  }

  /** Playwright reports a page some time after it opens, and by then the agent may have gone back to another. */
  #noteArrivals(cdp: CDPSession): void {
    const urls = new Map<string, string>();
    const note = ({ targetInfo: { targetId, url } }: { targetInfo: { targetId: string; url: string } }): void => {
      const listening = this.all.some((tab) => tab.targetId === targetId && tab.listening);
      if (!listening && urls.get(targetId) !== url) this.#usedAt.set(targetId, ++this.#uses);
      urls.set(targetId, url);
    };
    cdp.on('Target.targetCreated', note).on('Target.targetInfoChanged', note);
    cdp.on('Target.targetDestroyed', ({ targetId }) => [urls, this.#usedAt].forEach((map) => map.delete(targetId)));
    cdp.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }] }).catch(ignore);
  }

  #watch({ context, cdp, only }: Connection): void {
    this.#noteArrivals(cdp);
    this.#popupsOnly = Boolean(only);
    const track = (page: Page): void => void this.track(page);
    (only ? [only] : context.pages()).forEach(track);
    if (only) return;
    context.on('page', track);
    this.#unsubscribe.push(() => context.off('page', track));
  }

  readonly #onPopup = (page: Page): void => void this.track(page);

  readonly #onClose = (page: Page): void => {
    const tab = this.all.find((candidate) => candidate.page === page);
    this.#tracked.delete(page);
    if (!tab) return;
    const wasActive = tab === this.active;
    this.all = this.all.filter((other) => other !== tab);
    this.#byRecency = this.#byRecency.filter((other) => other !== tab);
    this.emit('removed', tab);
    if (wasActive) this.emit('active', this.active);
    this.emit('change');
  };

  async #add(page: Page): Promise<Tab | undefined> {
    const id = `t${++this.#opened}`;
    if (this.#popupsOnly) page.on('popup', this.#onPopup);
    page.on('close', this.#onClose);
    const cdp = await page.context().newCDPSession(page);
    const { targetInfo } = await cdp.send('Target.getTargetInfo');
    if (!this.#tracked.has(page)) return cdp.detach().then(ignore);

    const tab = new Tab(id, page, cdp, targetInfo.targetId);
    tab.describe(targetInfo);
    const navigated = (url: string, newDocument: boolean): void => {
      const changed = tab.describe({ url });
      this.emit('navigated', tab, newDocument);
      if (changed) this.emit('change');
    };
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) navigated(frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ''), true);
    });
    cdp.on('Page.navigatedWithinDocument', ({ frameId, url }) => frameId === tab.targetId && navigated(url, false));
    cdp.on('Page.domContentEventFired', () => void this.refreshTitle(tab));
    cdp.on('Page.loadEventFired', () => void this.refreshTitle(tab));
    this.all.push(tab);
    // Sent first, since an isolated world that is made before this gets no bindings.
    tab.tell('Runtime.enable');
    this.emit('added', tab);
    tab.tell('Page.enable');
    // The page may have navigated before its events were on.
    cdp.send('Page.getFrameTree').then(({ frameTree: { frame } }) => {
      tab.listening = true;
      const url = frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? '');
      if (url && url !== tab.url) navigated(url, false);
      if (this.all.includes(tab)) this.#rank();
    }, ignore);
    if (!this.#usedAt.has(tab.targetId)) this.#usedAt.set(tab.targetId, ++this.#uses);
    this.#rank();
    if (tab !== this.active) this.emit('change');
    return tab;
  }

  #forgetAll(): void {
    this.#unsubscribe.splice(0).forEach((unsubscribe) => unsubscribe());
    for (const page of this.#tracked.keys()) page.off('close', this.#onClose).off('popup', this.#onPopup);
    this.#tracked.clear();
    this.#usedAt.clear();
    const tabs = this.all.splice(0);
    this.#byRecency = [];
    tabs.forEach((tab) => this.emit('removed', tab));
    this.emit('active', undefined);
    this.emit('change');
    tabs.forEach((tab) => void tab.cdp.detach().catch(ignore));
  }
}
