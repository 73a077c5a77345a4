import type { Request } from 'playwright-core';
import { Cdp } from '../cdp.js';
import { appSchemeOf } from '../page-script/app-address.js';
import type { Tab } from '../tabs/tab.js';
import { watchAppTabs } from './app-tabs.js';
import type { Guard } from './guard.js';

/** Has a session of its own, since a session has one set of patterns and HTTP sign-in sets those of the tab's. */
async function stopRedirects(tab: Tab, tell: (url: string) => boolean): Promise<Cdp> {
  const cdp = new Cdp(await tab.page.context().newCDPSession(tab.page), tab.log);
  cdp.on('Fetch.requestPaused', ({ requestId, responseStatusCode = 0, responseHeaders = [] }) => {
    const isRedirect = responseStatusCode >= 300 && responseStatusCode < 400;
    const location = responseHeaders.find(({ name }) => name.toLowerCase() === 'location')?.value ?? '';
    if (isRedirect && tell(location)) cdp.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    else cdp.post('Fetch.continueRequest', { requestId });
  });
  await cdp.attempt('Fetch.enable', { patterns: [{ resourceType: 'Document', requestStage: 'Response' }] });
  return cdp;
}

/** Links to apps. The dialog that Chromium opens for one blocks all input, and no command closes it. */
export function watchAppLinks(tab: Tab, guard: Guard): void {
  const { page, frames, worlds, log } = tab;
  /** Returns whether the address is an app's. */
  const tell = (url: string): boolean => {
    const scheme = appSchemeOf(url);
    if (scheme) tab.questions.tell('app-link-blocked', scheme);
    return Boolean(scheme);
  };
  worlds.onReport('app-link', (_, { scheme }) => tell(`${String(scheme)}:`));
  frames.on('opened', ({ cdp }) => cdp.on('Page.frameRequestedNavigation', ({ url }) => tell(url)));
  watchAppTabs(tab, guard, tell);
  // Only this shows where a redirect led.
  const onFailure = log.guard('reading a failed request', (request: Request) => {
    if (request.isNavigationRequest()) tell(request.url());
  });
  page.on('requestfailed', onFailure);
  tab.on('closed', () => page.off('requestfailed', onFailure));

  if (tab.connection.dropsAppLinks) return;
  guard.addScript('core.calls.guardAppLinks()', 'isolated', 'releaseAppLinks');
  guard.add(({ cdp }) => {
    const starting = cdp === tab.cdp ? stopRedirects(tab, tell) : Promise.resolve(undefined);
    const applied = starting.catch(log.unlessGone('watching redirects'));
    const undo = (): void => void applied.then((own) => own?.detach()).catch(log.unexpected('leaving redirects'));
    return { applied, undo };
  });
}
