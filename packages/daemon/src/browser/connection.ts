import type { BrowserContext, CDPSession, Page } from 'playwright-core';

/** A way into one running browser. */
export interface Connection {
  /** `launched` is ours to change. `attached` and `borrowed` (a caller's own Playwright page) are someone else's. */
  kind: 'launched' | 'attached' | 'borrowed';
  context: BrowserContext;
  /** A session on the browser itself. */
  cdp: CDPSession;
  cdpUrl?: string;
  /** Set when only this page and its popups are streamed. */
  only?: Page;
  /** Resolves when the browser dies or the link to it is lost. */
  lost: Promise<unknown>;
  close(): Promise<void>;
}

/** Opens a connection. It is called again after each loss. */
export type Connector = () => Promise<Connection>;

export function browserSession(context: BrowserContext): Promise<CDPSession> {
  const browser = context.browser();
  if (browser?.browserType().name() !== 'chromium') throw new Error('Only Chrome and Chromium can be streamed.');
  return browser.newBrowserCDPSession();
}
