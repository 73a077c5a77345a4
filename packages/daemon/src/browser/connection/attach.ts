import { lookup } from 'node:dns/promises';
import { chromium, type Browser } from 'playwright-core';
import { parseAddress } from '../../address.js';
import { describeError } from '../../errors.js';
import { Cdp } from '../cdp.js';
import { BrowserGone, identifyBrowser, type Connector } from './connection.js';

// Providers close a connection that has been silent for some minutes.
const HEARTBEAT_MS = 30_000;
const RETRY_FOR_MS = 2 * 60 * 1000;
const REFUSED_FOR_GOOD = /\b(401|403|404|410)\b/;
const ADVICE =
  'Start the browser with --remote-debugging-port and a --user-data-dir of its own, without which Chrome 136 and later ignore the port. For a hosted browser, check the address and any --cdp-header.';

/** A debugging port speaks plain HTTP, so `chrome:9222` is not taken for https as a page's address would be. */
function toAddress(typed: string): URL {
  const text = typed.trim().replace(/^\d+$/, '127.0.0.1:$&');
  return parseAddress(/^[^:/]+:(?!443\b)\d+\/?$/.test(text) ? `http://${text}` : text);
}

async function connect(url: URL, headers: Record<string, string> | undefined): Promise<Browser> {
  // Without `noDefaults`, Playwright would take over the owner's downloads and media settings.
  const to = ({ href }: URL): Promise<Browser> =>
    chromium.connectOverCDP(href, { noDefaults: true, timeout: 15_000, headers });
  return to(url).catch(async (error: unknown) => {
    // Chrome answers 500 to any `Host` but an IP address or localhost.
    if (!/^(http|ws):$/.test(url.protocol) || !/\b500\b/.test(String(error))) throw error;
    const { address, family } = await lookup(url.hostname, { verbatim: false });
    return to(Object.assign(new URL(url), { hostname: family === 6 ? `[${address}]` : address }));
  });
}

/** The ids that a browser made up for its profiles when it started. No other browser has any of them. */
async function contextsOf(cdp: Cdp): Promise<string[]> {
  const [{ defaultBrowserContextId }, { targetInfos }] = await Promise.all([
    cdp.send('Target.getBrowserContexts'),
    cdp.send('Target.getTargets'),
  ]);
  return [defaultBrowserContextId, ...targetInfos.map((target) => target.browserContextId)].flatMap((id) => id ?? []);
}

/**
 * Attaches to a browser by its debugging port or address. Closing only disconnects. After a loss, a bare port is tried for
 * ever and may have a restarted browser on it. An address may be a provider's, which starts and bills a browser for each
 * connection, so there only the first browser will do.
 */
export function attacher(portOrUrl: string, headers?: Record<string, string>): Connector {
  const url = toAddress(portOrUrl);
  const isBarePort = /^\s*\d+\s*$/.test(portOrUrl);
  let first: string[] | undefined;
  let lostAt = 0;
  return async (log) => {
    const isStrict = first !== undefined && !isBarePort;
    const browser = await connect(url, headers).catch((error: unknown) => {
      // The rest of the address is left out, since hosted browsers put a key in it.
      const cause = describeError(error)
        .replaceAll(url.href, url.host)
        .replace(/(\/\/[^\s/]+)\/\S*/g, '$1');
      const isOver = isStrict && (REFUSED_FOR_GOOD.test(cause) || performance.now() - lostAt > RETRY_FOR_MS);
      throw isOver
        ? new BrowserGone('The connection to the browser was lost, and cannot be made again.')
        : new Error(`Could not attach to ${url.host} (${cause}). ${ADVICE}`);
    });
    const close = (): Promise<void> => browser.close().catch(log.unlessGone('leaving the browser'));
    const lost = new Promise((resolve) => browser.once('disconnected', resolve));
    try {
      const cdp = new Cdp(await browser.newBrowserCDPSession(), log);
      const [contexts, identity] = await Promise.all([contextsOf(cdp), identifyBrowser(cdp)]);
      if (isStrict && !contexts.some((id) => first!.includes(id)))
        throw new BrowserGone('The connection to the browser was lost, and its address now leads to another browser.');
      first ??= contexts;
      const heartbeat = setInterval(() => cdp.post('Browser.getVersion'), HEARTBEAT_MS).unref();
      browser.once('disconnected', () => {
        clearInterval(heartbeat);
        lostAt = performance.now();
      });
      return {
        kind: 'attached',
        context: browser.contexts()[0],
        lost,
        cdp,
        cdpUrl: url.href,
        blocksPopups: false,
        ...identity,
        close,
      };
    } catch (error) {
      await close();
      throw error;
    }
  };
}
