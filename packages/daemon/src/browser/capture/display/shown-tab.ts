import type { Cdp } from '../../cdp.js';

/**
 * Finds whether a page is the one on the display: the front tab of the oldest window. If so, it gives the id of the
 * page's "tab" target, for `isStillShown`. Otherwise it says why not.
 */
export async function findShown(browser: Cdp, targetId: string): Promise<{ tabTargetId: string } | { why: string }> {
  const { targetInfos } = await browser.send('Target.getTargets', { filter: [{ type: 'tab' }, { type: 'page' }] });
  const pages = targetInfos.filter(({ type }) => type === 'page');
  const { url } = pages.find((page) => page.targetId === targetId) ?? {};
  // The address is all that the two kinds of target have in common.
  const [tab, twin] = targetInfos.filter((target) => target.type === 'tab' && target.url === url);
  if (twin) return { why: 'another tab has the same address' };
  if (tab && !tab.embedderData) return { why: 'Chromium before 150 does not say which tab is in front' };
  if (!tab?.embedderData?.tabActive) return { why: 'the tab is behind another' };

  // A hidden page is in no window.
  const windowOf = (id: string): Promise<number> =>
    browser.send('Browser.getWindowForTarget', { targetId: id }).then(
      ({ windowId }) => windowId,
      () => Infinity,
    );
  const [own, ...all] = await Promise.all([targetId, ...pages.map((page) => page.targetId)].map(windowOf));
  return own === Math.min(...all) ? { tabTargetId: tab.targetId } : { why: 'the tab is in a window of its own' };
}

export async function isStillShown(browser: Cdp, tabTargetId: string): Promise<boolean> {
  const answer = await browser.attempt('Target.getTargetInfo', { targetId: tabTargetId });
  return Boolean(answer?.targetInfo.embedderData?.tabActive);
}
