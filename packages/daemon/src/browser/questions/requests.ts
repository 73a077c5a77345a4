import { randomUUID } from 'node:crypto';
import type { BrowserContext } from 'playwright-core';
import { WRAPPERS_SCRIPT } from '../page-script/bundles.js';
import type { Need, Verdict } from '../page-script/request-channel.js';
import type { Tab } from '../tabs/tab.js';
import type { World } from '../tabs/worlds.js';
import type { Guard } from './guard.js';
import type { NoticeCode } from './sentences.js';

const PERMISSIONS: Partial<Record<Need, NoticeCode>> = {
  geolocation: 'location-unavailable',
  notifications: 'notifications-unavailable',
  camera: 'camera-unavailable',
  microphone: 'camera-unavailable',
  'clipboard-read': 'clipboard-read-refused',
  midi: 'permission-refused',
  'idle-detection': 'permission-refused',
  'local-fonts': 'permission-refused',
  'window-management': 'permission-refused',
  'storage-access': 'permission-refused',
};
const NOTICE_OF: Partial<Record<Need, NoticeCode>> = {
  ...PERMISSIONS,
  passkey: 'passkey-unavailable',
  screen: 'screen-unavailable',
  device: 'device-unavailable',
  payment: 'payment-unavailable',
  share: 'share-unavailable',
  print: 'print-unavailable',
};

/**
 * Whether an agent has turned on virtual authenticators. They belong to the frame and not to a session, so to turn them
 * on and off ourselves would destroy the agent's. Asking for one that does not exist tells, and changes nothing.
 */
async function hasVirtualAuthenticators({ session }: World, { log }: Tab): Promise<boolean> {
  try {
    await session.cdp.send('WebAuthn.getCredentials', { authenticatorId: 'none' });
    return true;
  } catch (error) {
    log.debug('Asked whether the page has virtual authenticators', { error });
    return /Could not find a Virtual Authenticator/i.test(String(error));
  }
}

async function judge(tab: Tab, world: World, need: Need): Promise<Verdict> {
  if (need === 'passkey') return (await hasVirtualAuthenticators(world, tab)) ? 'allow' : 'refuse';
  const isPermission = need in PERMISSIONS;
  // Our own browser is headless, and says no to these by itself unless an agent has arranged otherwise.
  if (tab.connection.kind === 'launched' && isPermission) return 'watch';
  // The browser often grants this without asking, and embedded sign-ins depend on that.
  if (need === 'storage-access') return 'watch';
  return isPermission && (await world.call('isGranted', need)) ? 'allow' : 'refuse';
}

const LAUNCHED_CHANNEL = randomUUID();

const wrappersOn = (channel: string, isEarly: boolean): string =>
  `(() => { ${WRAPPERS_SCRIPT}; WRAPPERS_SCRIPT.install('${channel}', ${isEarly}) })()`;

/** For a browser that we launch. Only Playwright reaches a new tab or frame before the page's first script runs. */
export async function wrapEveryPage(context: BrowserContext): Promise<void> {
  await context.addInitScript(wrappersOn(LAUNCHED_CHANNEL, true));
}

/** Passkeys, permissions, printing, and the browser's sheets and choosers. */
export function watchRequests(tab: Tab, guard: Guard): void {
  const isWrapped = tab.connection.kind === 'launched';
  const channel = isWrapped ? LAUNCHED_CHANNEL : randomUUID();
  guard.addScript(`core.calls.relayRequests('${channel}')`, 'isolated', 'releaseRequests');
  if (!isWrapped) guard.addScript(wrappersOn(channel, false), 'main');

  tab.worlds.onReport('request', async (world, report) => {
    const need = report.need as Need;
    if (typeof need !== 'string' || !Object.hasOwn(NOTICE_OF, need)) return;
    const code = NOTICE_OF[need]!;
    const tell = (): void => tab.questions.tell(code, code === 'permission-refused' ? need : undefined);
    // A report with no id is of something that has been refused already.
    if (typeof report.id !== 'number') return tell();
    const verdict = guard.isOn ? await judge(tab, world, need) : 'allow';
    if (verdict === 'refuse') tell();
    await world.call('giveVerdict', channel, report.id, verdict);
  });

  // While file choosers are intercepted, the browser refuses these pickers and names no input element.
  tab.frames.on('opened', ({ cdp }) =>
    cdp.on('Page.fileChooserOpened', ({ backendNodeId }) => {
      if (!backendNodeId) tab.questions.tell('file-system-unavailable');
    }),
  );
}
