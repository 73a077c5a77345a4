import type { CDPSession } from 'playwright-core';
import { ignore } from '../errors.js';
import type { Presence } from './presence.js';
import type { Supervisor } from './supervisor.js';
import type { Tab } from './tab.js';
import type { Tabs } from './tabs.js';

const POLL_MS = 300;
const POLLS_PER_TITLE = 3;

/** Moves the stream to the tab that the agent last navigated or brought forward. */
export class Follower {
  /** The browser's tab targets have ids of their own, unrelated to those of their pages. */
  #tabOf = new Map<string, Tab>();
  #inFront = new Set<Tab>();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly supervisor: Supervisor,
    private readonly tabs: Tabs,
    presence: Presence,
  ) {
    // A raise from before the stream moved must not be taken for a later one.
    tabs.on('active', () => void this.#look());
    tabs.on('added', (tab) => {
      let pageReason: string | undefined;
      tab.cdp.on('Page.frameRequestedNavigation', ({ frameId, reason, disposition }) => {
        if (frameId === tab.targetId && disposition === 'currentTab') pageReason = reason;
      });
      tab.cdp.on('Page.frameNavigated', ({ frame }) => {
        if (frame.parentId) return;
        // A background tab that refreshes itself is not the agent at work, and must not pull a person away.
        const byItself = pageReason && (presence.active || /reload|refresh/i.test(pageReason));
        pageReason = undefined;
        if (!byItself) tabs.activate(tab);
      });
    });
  }

  /** No event tells of a tab being brought forward or retitled, so both are polled while someone watches. */
  setPolling(on: boolean): void {
    clearInterval(this.#timer);
    if (!on) return;
    let polls = 0;
    const poll = (): void => {
      if (this.tabs.all.length > 1) void this.#followRaised();
      if (polls++ % POLLS_PER_TITLE === 0) this.tabs.all.forEach((tab) => void this.tabs.refreshTitle(tab));
    };
    this.#timer = setInterval(poll, POLL_MS).unref();
    poll();
  }

  /** Moves to the tab that is in front, for a browser that was running before we came. */
  async findFront(): Promise<void> {
    await this.#look();
    const front = [...this.#inFront].at(-1);
    if (front) this.tabs.activate(front);
  }

  async #followRaised(): Promise<void> {
    const before = this.tabs.active;
    const raised = await this.#look();
    // Each window has a front tab, so a popup's opener can seem raised at the same time as the popup.
    if (raised.length && before === this.tabs.active && !raised.some((tab) => tab === before))
      this.tabs.activate(raised[0]);
  }

  /** The tabs that came to the front since the last look. */
  async #look(): Promise<Tab[]> {
    const { connection } = this.supervisor;
    // A tab that is only now matched with its target was in front all along, for all we know.
    const known = new Set(this.#tabOf.values());
    const inFront = connection && (await this.#readFront(connection.cdp).catch(ignore));
    if (!inFront) return [];
    const raised = inFront.filter((tab) => known.has(tab) && !this.#inFront.has(tab));
    this.#inFront = new Set(inFront);
    return raised;
  }

  async #readFront(cdp: CDPSession): Promise<Tab[]> {
    const { targetInfos } = await cdp.send('Target.getTargets', { filter: [{ type: 'tab' }] });
    const targets = targetInfos.filter((target) => target.embedderData);
    targets.sort((a, b) => Number(a.embedderData?.tabStripIndex) - Number(b.embedderData?.tabStripIndex));
    for (const [id, tab] of this.#tabOf) if (!this.tabs.all.includes(tab)) this.#tabOf.delete(id);
    for (const { targetId, url } of targets) {
      if (this.#tabOf.has(targetId)) continue;
      const paired = [...this.#tabOf.values()];
      const tab = this.tabs.all.find((candidate) => candidate.url === url && !paired.includes(candidate));
      if (tab) this.#tabOf.set(targetId, tab);
    }
    return targets.flatMap(
      ({ targetId, embedderData }) => (embedderData?.tabActive && this.#tabOf.get(targetId)) || [],
    );
  }
}
