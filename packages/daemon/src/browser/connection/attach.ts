import { chromium } from 'playwright-core';
import { parseAddress } from '../../address.js';
import { describeError } from '../../errors.js';
import { Cdp } from '../cdp.js';
import { identifyBrowser, type Connector } from './connection.js';

/** Attaches to a browser by its debugging port or address. Closing only disconnects. */
export function attacher(portOrUrl: string): Connector {
  const url = parseAddress(/^\s*\d+\s*$/.test(portOrUrl) ? `127.0.0.1:${portOrUrl.trim()}` : portOrUrl);
  return async (log) => {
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
    const lost = new Promise((resolve) => browser.once('disconnected', resolve));
    const cdp = new Cdp(await browser.newBrowserCDPSession(), log);
    return {
      kind: 'attached',
      context: browser.contexts()[0],
      lost,
      cdp,
      cdpUrl: url.href,
      blocksPopups: false,
      ...(await identifyBrowser(cdp)),
      close: () => browser.close().catch(log.unlessGone('leaving the browser')),
    };
  };
}
