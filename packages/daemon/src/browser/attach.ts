import { chromium, type Page } from 'playwright-core';
import { parseAddress } from '../address.js';
import { describeError, ignore } from '../errors.js';
import { browserSession, type Connector } from './connection.js';

/** Attaches to a browser by its debugging port or address. Closing only disconnects. */
export function attacher(portOrUrl: string): Connector {
  const url = parseAddress(/^\s*\d+\s*$/.test(portOrUrl) ? `127.0.0.1:${portOrUrl.trim()}` : portOrUrl);
  return async () => {
    // Without `noDefaults`, Playwright would take over the owner's downloads and media settings.
    const browser = await chromium
      .connectOverCDP(url.href, { noDefaults: true, timeout: 15_000 })
      .catch((error: unknown) => {
        // The rest of the address is left out, since hosted browsers put a key in it.
        const cause = describeError(error).replaceAll(url.href, url.host);
        throw new Error(
          `Could not attach to ${url.host} (${cause}). Start the browser with --remote-debugging-port and pass that port to --cdp.`,
        );
      });
    const [context] = browser.contexts();
    return {
      kind: 'attached',
      context,
      lost: new Promise((resolve) => browser.once('disconnected', resolve)),
      cdp: await browserSession(context),
      cdpUrl: url.href,
      close: () => browser.close().catch(ignore),
    };
  };
}

/** Uses a caller's own Playwright page: alone with its popups, or with every page of its context. */
export function borrower(page: Page, follow: 'popups' | 'context'): Connector {
  return async () => {
    if (page.isClosed()) throw new Error('This page is closed. Pass an open one to streamPage().');
    const context = page.context();
    const cdp = await browserSession(context);
    let onClose = (): void => {};
    const lost = new Promise<void>((resolve) => context.once('close', (onClose = () => resolve())));
    return {
      kind: 'borrowed',
      context,
      cdp,
      only: follow === 'popups' ? page : undefined,
      lost,
      close: async () => {
        context.off('close', onClose);
        await cdp.detach().catch(ignore);
      },
    };
  };
}
