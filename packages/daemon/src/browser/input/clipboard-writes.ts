import { randomUUID } from 'node:crypto';
import { within } from '../../timing/within.js';
import { hookClipboard } from '../page-script/clipboard-hook.js';
import type { FrameSession } from '../tabs/frame-sessions.js';
import type { Tab } from '../tabs/tab.js';

// A hung frame never takes the hook, and must not keep input from the others.
const HOOK_WAIT_MS = 1000;

/** A document's own world. */
interface PageWorld {
  session: FrameSession;
  contextId: number;
  /** While it is hooked, a handle on the function that unhooks it. */
  undo?: Promise<string | undefined>;
}

/** Has a page's `navigator.clipboard` writes reported as copies. The page is changed only while a person acts in it. */
export function watchClipboardWrites({ frames, worlds, presence, input, log }: Tab): void {
  const eventName = randomUUID();
  let pageWorlds: PageWorld[] = [];
  const hook = (page: PageWorld): Promise<unknown> =>
    (page.undo ??= page.session.cdp
      .attempt('Runtime.evaluate', {
        contextId: page.contextId,
        expression: `(${hookClipboard})('${eventName}')`,
        silent: true,
      })
      .then((answer) => (answer?.exceptionDetails ? undefined : answer?.result.objectId)));
  const unhook = log.guard('unhooking the clipboard', async (page: PageWorld) => {
    const { undo, session } = page;
    page.undo = undefined;
    const objectId = await undo;
    if (!objectId) return;
    session.cdp.post('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: 'function () { this() }',
      silent: true,
    });
    session.cdp.post('Runtime.releaseObject', { objectId });
  });
  const hookAll = (): Promise<unknown> => {
    const listening = worlds.all.map((world) =>
      world.call('hearClipboardHook', eventName).catch(log.unlessGone('hearing the clipboard')),
    );
    return within(HOOK_WAIT_MS, Promise.all([...listening, ...pageWorlds.map(hook)]));
  };
  const hookBeforeNextAction = (): void => input.beforeNextAction('hook the clipboard', hookAll);
  const forget = (matches: (page: PageWorld) => boolean): void =>
    void (pageWorlds = pageWorlds.filter((page) => !matches(page)));

  presence.on('change', () => (presence.active ? hookBeforeNextAction() : pageWorlds.forEach((page) => unhook(page))));
  frames.on('closed', (session) => forget((page) => page.session === session));
  frames.on('opened', (session) => {
    session.cdp.on('Runtime.executionContextCreated', ({ context: { id, auxData } }) => {
      if (auxData?.isDefault) pageWorlds.push({ session, contextId: id });
      if (presence.active) hookBeforeNextAction();
    });
    session.cdp.on('Runtime.executionContextDestroyed', ({ executionContextId }) =>
      forget((page) => page.session === session && page.contextId === executionContextId),
    );
    session.cdp.on('Runtime.executionContextsCleared', () => forget((page) => page.session === session));
  });
}
