import type { Connection } from '../connection/connection.js';
import type { TabList } from './tab-list.js';
import type { Tab } from './tab.js';

/** Which tab is in front in each window. No event says when that changes, so it has to be read again and compared. */
export class FrontTabs {
  /** As of the last reading. */
  current: Tab[] = [];
  /** By the id of its "tab" target, which is unrelated to the id of its "page" target. */
  readonly #tabs = new Map<string, Tab>();
  #targetIds: string[] = [];
  readonly #raisedByUs = new Set<Tab>();

  constructor(private readonly list: TabList) {}

  /** Whether the last reading came too early to recognise the tab in front, as it can for a new one. */
  get isPending(): boolean {
    return this.current.length === 0 && this.#targetIds.length > 1 && this.list.all.length > 1;
  }

  /** False when that is not known, as in a browser that does not report its tab strips. */
  isBehind(tab: Tab): boolean {
    return this.current.length > 0 && this.list.all.length > 1 && !this.current.includes(tab);
  }

  async bringForward(tab: Tab): Promise<void> {
    this.#raisedByUs.add(tab);
    await tab.connection.cdp.attempt('Target.activateTarget', { targetId: tab.targetId });
    await this.read(tab.connection);
    this.#raisedByUs.delete(tab);
  }

  /** Reads again, and resolves with the tabs that someone else has brought forward since the last reading. */
  async read({ cdp }: Connection): Promise<Tab[]> {
    const answer = await cdp.attempt('Target.getTargets', { filter: [{ type: 'tab' }] });
    if (!answer) return [];
    const targets = answer.targetInfos.filter((target) => target.embedderData);
    targets.sort((a, b) => Number(a.embedderData?.tabStripIndex) - Number(b.embedderData?.tabStripIndex));
    // When a tab closes, the browser brings a neighbour forward by itself.
    const oneClosed = this.#targetIds.some((id) => !targets.some(({ targetId }) => targetId === id));
    this.#targetIds = targets.map(({ targetId }) => targetId);
    // A tab that was not paired with its target last time may have been in front all along.
    const pairedBefore = new Set(this.#tabs.values());
    this.#pair(targets);

    const before = this.current;
    this.current = targets.flatMap(
      ({ targetId, embedderData }) => (embedderData?.tabActive && this.#tabs.get(targetId)) || [],
    );
    return oneClosed
      ? []
      : this.current.filter((tab) => pairedBefore.has(tab) && !before.includes(tab) && !this.#raisedByUs.has(tab));
  }

  /** The address is all that the two kinds of target have in common. Tabs with the same one are paired in order. */
  #pair(targets: { targetId: string; url: string }[]): void {
    for (const [id, tab] of this.#tabs) if (tab.isClosed) this.#tabs.delete(id);
    for (const { targetId, url } of targets) {
      if (this.#tabs.has(targetId)) continue;
      const paired = [...this.#tabs.values()];
      const tab = this.list.all.find((candidate) => candidate.url === url && !paired.includes(candidate));
      if (tab) this.#tabs.set(targetId, tab);
    }
  }
}
