import { once } from 'node:events';
import type { Frame, Response } from 'playwright-core';
import { ignore, within } from '../../errors.js';
import type { FrameSessions } from '../frame-sessions.js';
import type { Supervisor } from '../supervisor.js';
import type { Tab } from '../tab.js';
import type { Tabs } from '../tabs.js';
import { originOf, type Answer, type Prompts } from './prompts.js';

const RETRY_MS = 30_000;

/**
 * HTTP authentication. The refused request is not held, so an agent's navigation ends as it would with no viewer.
 * An answer loads the page again with the credentials, which the browser then remembers.
 */
export function watchAuth(supervisor: Supervisor, tabs: Tabs, sessions: FrameSessions, prompts: Prompts): void {
  const retry = async (
    tab: Tab,
    frame: Frame,
    url: string,
    { username = '', password = '' }: Answer,
  ): Promise<void> => {
    let offered = false;
    const undo = sessions.of(tab).map(({ cdp }) => {
      const onPaused = ({ requestId }: { requestId: string }): unknown =>
        cdp.send('Fetch.continueRequest', { requestId }).catch(ignore);
      const onChallenge = ({
        requestId,
        authChallenge,
      }: {
        requestId: string;
        authChallenge: { origin: string; source?: string };
      }): void => {
        // Once, or a wrong password would loop, and only to the origin that the person was shown.
        const offer = !offered && authChallenge.source !== 'Proxy' && originOf(authChallenge.origin) === originOf(url);
        offered ||= offer;
        const authChallengeResponse = offer
          ? ({ response: 'ProvideCredentials', username, password } as const)
          : ({ response: 'CancelAuth' } as const);
        cdp.send('Fetch.continueWithAuth', { requestId, authChallengeResponse }).catch(ignore);
      };
      cdp.on('Fetch.requestPaused', onPaused).on('Fetch.authRequired', onChallenge);
      const enabled = cdp
        .send('Fetch.enable', { handleAuthRequests: true, patterns: [{ resourceType: 'Document' }] })
        .catch(ignore);
      return {
        enabled,
        stop: () =>
          cdp
            .off('Fetch.requestPaused', onPaused)
            .off('Fetch.authRequired', onChallenge)
            .send('Fetch.disable')
            .catch(ignore),
      };
    });
    await within(1000, Promise.all(undo.map(({ enabled }) => enabled)));
    const options = { waitUntil: 'commit', timeout: RETRY_MS } as const;
    // A reload repeats a form's POST.
    await (frame.parentFrame() ? frame.goto(url, options) : tab.page.reload(options)).catch(ignore);
    undo.forEach(({ stop }) => void stop());
  };

  const frameOf = async (response: Response): Promise<Frame> => {
    try {
      return response.frame();
    } catch {
      // A popup's first response comes before Playwright has its page.
      const [tab] = (await once(tabs, 'added', { signal: AbortSignal.timeout(5000) })) as [Tab];
      return tab.page.mainFrame();
    }
  };

  const ask = async (response: Response): Promise<void> => {
    if (response.status() !== 401 || !response.request().isNavigationRequest()) return;
    if (!/\b(basic|digest|ntlm|negotiate)\b/i.test(response.headers()['www-authenticate'] ?? '')) return;
    const frame = await frameOf(response);
    const tab = await tabs.of(frame.page());
    const url = response.url();
    if (tab)
      prompts.ask(
        tab,
        { kind: 'auth', origin: originOf(url) },
        { answer: (answer) => answer.accept && retry(tab, frame, url, answer) },
      );
  };

  tabs.on('added', (tab) =>
    tab.cdp.on(
      'Page.frameStartedNavigating',
      ({ frameId }) => frameId === tab.targetId && prompts.withdraw(tab, 'auth'),
    ),
  );
  supervisor.on('connected', ({ context }) => {
    const listener = (response: Response): unknown => ask(response).catch(ignore);
    context.on('response', listener);
    supervisor.once('lost', () => context.off('response', listener));
  });
}
