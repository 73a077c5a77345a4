import { EventEmitter } from 'node:events';
import type { Rect } from '@browser-stream/protocol';
import type { CDPSession, Frame } from 'playwright-core';
import { ignore } from '../errors.js';
import type { Tab } from './tab.js';
import type { Tabs } from './tabs.js';

/** A CDP session on one process's part of a tab. */
export interface FrameSession {
  tab: Tab;
  cdp: CDPSession;
  /** The outermost frame in it. */
  rootFrameId: string;
}

/** A session on each tab, and on each frame that runs in a process of its own, as one from another site does. */
export class FrameSessions extends EventEmitter<{ opened: [FrameSession]; closed: [FrameSession] }> {
  readonly #all = new Set<FrameSession>();

  constructor(tabs: Tabs) {
    super();
    const unsubscribe = new Map<Tab, () => void>();
    tabs.on('added', (tab) => {
      const attach = (frame: Frame): void => void (frame.parentFrame() && this.#attach(tab, frame).catch(ignore));
      this.#add({ tab, cdp: tab.cdp, rootFrameId: tab.targetId });
      tab.page.on('framenavigated', attach).frames().forEach(attach);
      unsubscribe.set(tab, () => tab.page.off('framenavigated', attach));
    });
    tabs.on('removed', (tab) => {
      unsubscribe.get(tab)?.();
      unsubscribe.delete(tab);
      for (const session of this.of(tab)) {
        this.#remove(session);
        if (session.cdp !== tab.cdp) session.cdp.detach().catch(ignore);
      }
    });
  }

  of(tab?: Tab): FrameSession[] {
    return [...this.#all].filter((session) => !tab || session.tab === tab);
  }

  /** A box in a frame's own coordinates, moved into the tab's. */
  async toTab(session: FrameSession, frameId: string, box: Rect): Promise<Rect> {
    if (frameId === session.tab.targetId) return box;
    const holders =
      frameId === session.rootFrameId ? this.of(session.tab).filter((other) => other !== session) : [session];
    // Only the session that holds the frame's element can find it, and it measures from its own outermost frame.
    const { holder, backendNodeId } = await Promise.any(
      holders.map(async (holder) => ({ holder, ...(await holder.cdp.send('DOM.getFrameOwner', { frameId })) })),
    );
    const [x, y] = (await holder.cdp.send('DOM.getBoxModel', { backendNodeId })).model.content;
    return this.toTab(holder, holder.rootFrameId, { ...box, x: box.x + x, y: box.y + y });
  }

  #add(session: FrameSession): void {
    this.#all.add(session);
    this.emit('opened', session);
  }

  #remove(session: FrameSession): void {
    if (this.#all.delete(session)) this.emit('closed', session);
  }

  /** Rejects for a frame that shares its parent's process. */
  async #attach(tab: Tab, frame: Frame): Promise<void> {
    const cdp = await tab.page.context().newCDPSession(frame);
    const rootFrameId = (await cdp.send('Target.getTargetInfo')).targetInfo.targetId;
    const known = this.of(tab);
    if (!known.length || known.some((session) => session.rootFrameId === rootFrameId)) return cdp.detach();
    const session = { tab, cdp, rootFrameId };
    cdp.on('close', () => this.#remove(session));
    // Sent first, since a world that is made before this gets no bindings.
    const enabled = Promise.all([cdp.send('Runtime.enable'), cdp.send('Page.enable')]);
    this.#add(session);
    await enabled;
  }
}
