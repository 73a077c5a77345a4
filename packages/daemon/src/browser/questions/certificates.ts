import type { Request } from 'playwright-core';
import { originOf } from '../prompts/prompts.js';
import type { Tab } from '../tabs/tab.js';

/** Explains a page that did not load for want of a client certificate. CDP has no way to choose one. */
export function watchCertificates(tab: Tab): void {
  const onFailure = tab.log.guard('reading a failed request', (request: Request) => {
    if (request.isNavigationRequest() && request.failure()?.errorText.includes('SSL_CLIENT_AUTH'))
      tab.questions.tell('certificate-unavailable', originOf(request.url()));
  });
  tab.page.on('requestfailed', onFailure);
  tab.on('closed', () => tab.page.off('requestfailed', onFailure));
}
