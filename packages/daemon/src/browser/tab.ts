import type { CDPSession, Page } from 'playwright-core';
import { ignore, within } from '../errors.js';
import { LIMITS } from '../limits.js';

const UNRESPONSIVE_MS = 1000;

/** One page, with our own CDP session on it. Unlike Playwright's `Page`, that session outlives a crash. */
export class Tab {
  title = '';
  url = '';
  /** Whether the page's process has answered yet. Until it has, page events may be missed. */
  listening = false;
  #nextDocument?: Promise<unknown>;

  constructor(
    readonly id: string,
    readonly page: Page,
    readonly cdp: CDPSession,
    /** Also the id of the main frame. */
    readonly targetId: string,
  ) {}

  /** Sends a command without waiting for it. A page that is hung or showing a dialog would never answer. */
  readonly tell: (...command: Parameters<CDPSession['send']>) => void = (method, params) => {
    this.cdp.send(method, params).catch(ignore);
  };

  /** Returns whether anything changed. */
  describe({ title = this.title, url = this.url }: { title?: string; url?: string }): boolean {
    const before = [this.title, this.url];
    this.title = title.slice(0, LIMITS.titleChars);
    this.url = url.slice(0, LIMITS.urlChars) || 'about:blank';
    return this.title !== before[0] || this.url !== before[1];
  }

  /** Resolves when the next document has been parsed. */
  nextDocument(): Promise<unknown> {
    // Shared, or each navigation that brings no document would leave a listener behind.
    return (this.#nextDocument ??= new Promise((resolve) =>
      this.cdp.once('Page.domContentEventFired', () => resolve((this.#nextDocument = undefined))),
    ));
  }

  /** Stops a script that never yields, since it would block a navigation too. */
  async unstick(): Promise<void> {
    const answer = this.cdp.send('Runtime.getIsolateId').catch(() => true);
    if (!(await within(UNRESPONSIVE_MS, answer))) this.tell('Runtime.terminateExecution');
  }
}
