import type { Frame, Response } from 'playwright-core';
import { within } from '../../timing/within.js';
import type { Cdp } from '../cdp.js';
import type { Supervisor } from '../connection/supervisor.js';
import type { TabList } from '../tabs/tab-list.js';
import type { Tab } from '../tabs/tab.js';
import { originOf, type Answer } from './prompts.js';

interface Challenge {
  requestId: string;
  authChallenge: { origin: string; source?: string };
}
type ChallengeResponse = { response: 'ProvideCredentials' | 'CancelAuth'; username?: string; password?: string };

const RETRY_MS = 30_000;
const ENABLE_WAIT_MS = 1000;
const POPUP_WAIT_MS = 5000;

/** Answers a session's challenges with `respond`, until `stop` is called. */
function answerChallenges(
  cdp: Cdp,
  respond: (challenge: Challenge) => ChallengeResponse,
): { enabled: Promise<unknown>; stop(): void } {
  const onPaused = ({ requestId }: { requestId: string }): void => cdp.post('Fetch.continueRequest', { requestId });
  const onChallenge = (challenge: Challenge): void =>
    cdp.post('Fetch.continueWithAuth', { requestId: challenge.requestId, authChallengeResponse: respond(challenge) });
  cdp.on('Fetch.requestPaused', onPaused).on('Fetch.authRequired', onChallenge);
  return {
    enabled: cdp.attempt('Fetch.enable', { handleAuthRequests: true, patterns: [{ resourceType: 'Document' }] }),
    stop() {
      cdp.off('Fetch.requestPaused', onPaused).off('Fetch.authRequired', onChallenge);
      cdp.post('Fetch.disable');
    },
  };
}

async function loadWithCredentials(tab: Tab, frame: Frame, url: string, answer: Answer): Promise<void> {
  const { username = '', password = '' } = answer;
  let offered = false;
  const respond = ({ authChallenge: { source, origin } }: Challenge): ChallengeResponse => {
    // They are offered once, or a wrong password would loop, and only to the origin that the person was shown.
    if (offered || source === 'Proxy' || originOf(origin) !== originOf(url)) return { response: 'CancelAuth' };
    offered = true;
    return { response: 'ProvideCredentials', username, password };
  };
  const sessions = tab.frames.all.map(({ cdp }) => answerChallenges(cdp, respond));
  await within(ENABLE_WAIT_MS, Promise.all(sessions.map(({ enabled }) => enabled)));
  const options = { waitUntil: 'commit', timeout: RETRY_MS } as const;
  if (!frame.parentFrame()) tab.navigation.expectOwn();
  // A reload repeats a form's POST. If it fails, the person sees the error page, or is asked again.
  await (frame.parentFrame() ? frame.goto(url, options) : tab.page.reload(options)).catch((error: unknown) =>
    tab.log.debug('A page did not load with credentials', { error }),
  );
  for (const session of sessions) session.stop();
}

async function frameOf(response: Response, tabs: TabList): Promise<Frame | undefined> {
  try {
    return response.frame();
  } catch {
    // A popup's first response comes before Playwright has its page.
    let stop = (): void => {};
    const tab = await within(POPUP_WAIT_MS, new Promise<Tab>((resolve) => (stop = tabs.on('added', resolve))));
    stop();
    return tab?.page.mainFrame();
  }
}

async function askIfRefused(response: Response, tabs: TabList): Promise<void> {
  if (response.status() !== 401 || !response.request().isNavigationRequest()) return;
  if (!/\b(basic|digest|ntlm|negotiate)\b/i.test(response.headers()['www-authenticate'] ?? '')) return;
  const frame = await frameOf(response, tabs);
  const tab = frame && (await tabs.of(frame.page()));
  const url = response.url();
  tab?.prompts.ask(
    { kind: 'auth', origin: originOf(url) },
    {
      answer: async (answer) =>
        answer.accept
          ? loadWithCredentials(tab, frame!, url, answer)
          : tab.questions.tell('sign-in-cancelled', originOf(url)),
    },
  );
}

/**
 * HTTP authentication. The refused request is not held, so an agent's navigation ends as it would with no viewer.
 * An answer loads the page again with the credentials, which the browser then remembers.
 */
export function watchAuth(supervisor: Supervisor, tabs: TabList): void {
  tabs.on('added', ({ cdp, targetId, prompts }) =>
    cdp.on('Page.frameStartedNavigating', ({ frameId }) => frameId === targetId && prompts.withdraw('auth')),
  );
  supervisor.whileConnected(({ context }) => {
    const listener = tabs.log.guard('reading a response', (response: Response) => askIfRefused(response, tabs));
    context.on('response', listener);
    return () => context.off('response', listener);
  });
}
