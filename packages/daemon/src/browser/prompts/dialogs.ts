import type { EventEmitter } from 'node:events';
import type { Dialog } from 'playwright-core';
import { ignore } from '../../errors.js';
import type { Connection } from '../connection.js';
import type { Presence } from '../presence.js';
import type { Supervisor } from '../supervisor.js';
import type { Tab } from '../tab.js';
import type { Tabs } from '../tabs.js';
import { originOf, type Prompts } from './prompts.js';

type DialogType = 'alert' | 'confirm' | 'prompt' | 'beforeunload';

const LONGEST_TEXT = 10_000;

// Several streams may share one context, and none of them counts as the caller's own listener.
const ourListeners = new WeakMap<object, (dialog: Dialog) => Promise<boolean>>();

/** `alert`, `confirm`, `prompt` and `beforeunload`. */
export function watchDialogs(supervisor: Supervisor, tabs: Tabs, presence: Presence, prompts: Prompts): void {
  const ask = (
    tab: Tab,
    type: string,
    url: string,
    message: string,
    value: string,
    settle: (accept: boolean, text?: string) => Promise<unknown>,
  ): void => {
    const question = {
      dialogType: type as DialogType,
      origin: originOf(url),
      message: message.slice(0, LONGEST_TEXT),
      value: value.slice(0, LONGEST_TEXT),
    };
    prompts.ask(
      tab,
      { kind: 'dialog', ...question },
      { answer: (answer) => settle(answer.accept, answer.value ?? value).catch(ignore) },
    );
  };

  tabs.on('added', (tab) => {
    tab.cdp.on('Page.javascriptDialogOpening', ({ type, url, message, defaultPrompt = '' }) => {
      ask(tab, type, url, message, defaultPrompt, (accept, promptText) =>
        tab.cdp.send('Page.handleJavaScriptDialog', { accept, promptText }),
      );
    });
    tab.cdp.on('Page.javascriptDialogClosed', () => prompts.withdraw(tab, 'dialog'));
    tab.cdp.on('Inspector.targetCrashed', () => prompts.withdraw(tab, 'dialog'));
  });

  /** Playwright dismisses a dialog when nobody listens. Listening stops that, so for a caller's page we do it instead. */
  const dismissUnlessWanted = async ({ context }: Connection, dialog: Dialog, self: object): Promise<void> => {
    const listeners = [context, dialog.page()].flatMap(
      (emitter) => (emitter as unknown as EventEmitter | null)?.listeners('dialog') ?? [],
    );
    if (listeners[0] !== self || listeners.some((listener) => !ourListeners.has(listener))) return;
    const wanted = await Promise.all(listeners.map((listener) => ourListeners.get(listener)?.(dialog)));
    if (!wanted.includes(true)) await (dialog.type() === 'beforeunload' ? dialog.accept() : dialog.dismiss());
  };

  supervisor.on('connected', (connection) => {
    const listener = (dialog: Dialog): void => {
      if (connection.kind === 'borrowed') dismissUnlessWanted(connection, dialog, listener).catch(ignore);
      // A popup can open a dialog before our own session on it is listening.
      void tabs.of(dialog.page()).then((tab) => {
        if (!tab || tab.listening || prompts.current?.kind === 'dialog') return;
        ask(tab, dialog.type(), tab.url, dialog.message(), dialog.defaultValue(), (accept, text) =>
          accept ? dialog.accept(text) : dialog.dismiss(),
        );
      });
    };
    ourListeners.set(listener, async (dialog) => presence.active && Boolean(await tabs.of(dialog.page())));
    connection.context.on('dialog', listener);
    supervisor.once('lost', () => connection.context.off('dialog', listener));
  });
}
