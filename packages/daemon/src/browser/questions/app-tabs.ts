import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from 'playwright-core';
import type { Tab } from '../tabs/tab.js';
import type { Guard } from './guard.js';

// A tab is listed only a moment after its page has asked for it.
const NEW_TAB_WAIT_MS = 300;
const LOAD_WAIT_MS = 30_000;
const MOST_REMEMBERED = 20;

function firstOf(request: Request): Request {
  const earlier = request.redirectedFrom();
  return earlier ? firstOf(earlier) : request;
}

/**
 * Tabs that a page opens for an app, directly or by a redirect. One never gets a page, so it would stay in front of its
 * opener, unseen. `tell` returns whether an address is an app's.
 */
export function watchAppTabs(tab: Tab, guard: Guard, tell: (url: string) => boolean): void {
  const context = tab.page.context();
  let webTabs: { url: string; at: number }[] = [];

  async function closeEmptyTabs(): Promise<void> {
    if (!guard.isOn) return;
    await sleep(NEW_TAB_WAIT_MS, undefined, { ref: false });
    const { cdp } = tab.connection;
    const { targetInfos = [] } = (await cdp.attempt('Target.getTargets')) ?? {};
    // A tab that is still waiting for its site looks just the same.
    if (webTabs.some(({ at }) => performance.now() - at < LOAD_WAIT_MS)) return;
    for (const { targetId, openerId, url } of targetInfos)
      if (openerId === tab.targetId && !url) cdp.post('Target.closeTarget', { targetId });
  }

  tab.frames.on('opened', ({ cdp }) =>
    cdp.on('Page.windowOpen', async ({ url }) => {
      if (tell(url)) return closeEmptyTabs();
      webTabs = [...webTabs, { url: url.split('#')[0], at: performance.now() }].slice(-MOST_REMEMBERED);
    }),
  );
  const onFailure = tab.log.guard('reading a failed request', async (request: Request) => {
    const opened = request.isNavigationRequest() && webTabs.find(({ url }) => url === firstOf(request).url());
    if (!opened || !tell(request.url())) return;
    webTabs = webTabs.filter((other) => other !== opened);
    await closeEmptyTabs();
  });
  context.on('requestfailed', onFailure);
  tab.on('closed', () => context.off('requestfailed', onFailure));
}
