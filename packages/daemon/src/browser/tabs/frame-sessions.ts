import type { Rect } from '@browser-stream/protocol';
import type { Frame } from 'playwright-core';
import { Emitter } from '../../emitter.js';
import { Cdp } from '../cdp.js';
import type { Tab } from './tab.js';

/** A CDP session on one process's part of a tab. */
export interface FrameSession {
  cdp: Cdp;
  /** The outermost frame in it. */
  rootFrameId: string;
}

/** A session on a tab, and one on each of its frames that runs in another process, as one from another site does. */
export class FrameSessions extends Emitter<{ opened: [FrameSession]; closed: [FrameSession] }> {
  readonly #main: FrameSession;
  readonly #others = new Map<Frame, FrameSession>();
  /** The checks of one frame run one after another, so that it never gets two sessions. */
  readonly #checks = new WeakMap<Frame, Promise<void>>();

  constructor(private readonly tab: Tab) {
    super(tab.log);
    this.#main = { cdp: tab.cdp, rootFrameId: tab.targetId };
  }

  get all(): FrameSession[] {
    return [this.#main, ...this.#others.values()];
  }

  start(): void {
    const { page } = this.tab;
    const check = (frame: Frame): void => {
      if (!frame.parentFrame()) return;
      const checked = Promise.resolve(this.#checks.get(frame)).then(() => this.#check(frame));
      this.#checks.set(frame, checked.catch(this.log.unlessGone('attaching to a frame')));
    };
    const remove = (frame: Frame): void => this.#remove(frame);
    this.#open(this.#main);
    page.on('framenavigated', check).on('framedetached', remove).frames().forEach(check);
    this.tab.on('closed', () => {
      page.off('framenavigated', check).off('framedetached', remove);
      [...this.#others.keys()].forEach(remove);
    });
  }

  /** A box in a frame's own coordinates, moved into the tab's. */
  async toTab(session: FrameSession, frameId: string, box: Rect): Promise<Rect> {
    if (frameId === this.tab.targetId) return box;
    const holders = frameId === session.rootFrameId ? this.all.filter((other) => other !== session) : [session];
    // Only the session that holds the frame's element can find it, and it measures from its own outermost frame.
    const { holder, backendNodeId } = await Promise.any(
      holders.map(async (holder) => ({ holder, ...(await holder.cdp.send('DOM.getFrameOwner', { frameId })) })),
    ).catch((failures: AggregateError) => Promise.reject(failures.errors[0]));
    const { content, border, width } = (await holder.cdp.send('DOM.getBoxModel', { backendNodeId })).model;
    // Pages often shrink a CAPTCHA's frame with a transform.
    const scale = (border[2] - border[0]) / width || 1;
    const [x, y] = [content[0] + box.x * scale, content[1] + box.y * scale];
    return this.toTab(holder, holder.rootFrameId, { x, y, width: box.width * scale, height: box.height * scale });
  }

  #open(session: FrameSession): void {
    // This goes first, since an isolated world that is made before it gets no bindings.
    session.cdp.post('Runtime.enable');
    // So does this, since a document that arrives before it gets none of the scripts that were added for new documents.
    session.cdp.post('Page.enable');
    this.emit('opened', session);
  }

  #remove(frame: Frame): void {
    const session = this.#others.get(frame);
    if (!session) return;
    this.#others.delete(frame);
    this.emit('closed', session);
    session.cdp.detach();
  }

  /** A navigation may have moved the frame into its parent's process, or out of it. */
  async #check(frame: Frame): Promise<void> {
    // Before Playwright 1.59 no event says that a session has ended, so it is asked.
    if (await this.#others.get(frame)?.cdp.attempt('Target.getTargetInfo')) return;
    this.#remove(frame);
    const attached = await this.tab.page
      .context()
      .newCDPSession(frame)
      .catch((error: unknown) => (/separate CDP session/.test(String(error)) ? undefined : Promise.reject(error)));
    if (!attached) return;
    const cdp = new Cdp(attached, this.log);
    const session = { cdp, rootFrameId: (await cdp.send('Target.getTargetInfo')).targetInfo.targetId };
    if (this.tab.isClosed || frame.isDetached()) return cdp.detach();
    this.#others.set(frame, session);
    this.#open(session);
  }
}
