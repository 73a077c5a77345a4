import { setTimeout as sleep } from 'node:timers/promises';
import type { Tab } from '../tabs/tab.js';
import type { Guard } from './guard.js';

const MOST_ACCOUNTS = 10;
const LONGEST_NAME = 100;
// An agent that handles these dialogs itself has answered by then.
const AGENT_WAIT_MS = 2000;

/** The browser's own "Sign in with…" dialogs (FedCM). */
export function watchFederatedSignIn(tab: Tab, guard: Guard): void {
  const { cdp, presence } = tab;
  let openId: string | undefined;
  guard.add((session) => {
    if (session.cdp !== cdp) return { applied: Promise.resolve(), undo() {} };
    // A person who is still choosing counts as absent after a few seconds, and their answer needs the domain.
    return { applied: cdp.attempt('FedCm.enable'), undo: () => void (openId || cdp.post('FedCm.disable')) };
  });
  cdp.on('FedCm.dialogClosed', ({ dialogId }) => {
    if (dialogId !== openId) return;
    openId = undefined;
    tab.questions.withdraw('account');
  });
  cdp.on('FedCm.dialogShown', async ({ dialogId, dialogType, accounts }) => {
    // The browser goes on by itself with an account that was chosen before.
    if (dialogType === 'AutoReauthn' || !guard.isOn) return;
    openId = dialogId;
    if (!presence.active) await sleep(AGENT_WAIT_MS, undefined, { ref: false });
    if (openId !== dialogId) return;
    const choices = accounts.slice(0, MOST_ACCOUNTS).map(({ name, email, idpConfigUrl }) => {
      const provider = new URL(idpConfigUrl).host;
      return `${provider}: ${(email || name).slice(0, LONGEST_NAME)}`;
    });
    const canAsk = dialogType === 'AccountChooser' && tab.questions.hasAudience;
    if (!canAsk) tab.questions.tell('federated-sign-in-unavailable');
    const accountIndex = canAsk ? (await tab.questions.ask('account', { choices }))?.index : undefined;
    if (openId !== dialogId) return;
    openId = undefined;
    const isChosen = accountIndex !== undefined && accountIndex < choices.length;
    await (
      isChosen
        ? cdp.send('FedCm.selectAccount', { dialogId, accountIndex })
        : cdp.send('FedCm.dismissDialog', { dialogId, triggerCooldown: false })
    ).catch((error: unknown) => tab.log.debug('A sign-in dialog had already closed', { error }));
    if (!guard.isOn) cdp.post('FedCm.disable');
  });
}
