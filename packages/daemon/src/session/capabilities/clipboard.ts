import { Modifier, type ClientMessages } from '@browser-stream/protocol';
import type { Tab } from '../../browser/tabs/tab.js';
import { LIMITS } from '../../limits.js';
import type { Actions } from '../actions.js';
import type { SessionContext } from '../context.js';
import type { Viewer } from '../viewer.js';

const GESTURE_MS = 2000;

function mayCopy({ eventType, key = '', code, modifiers = 0 }: ClientMessages['input_keyboard']): boolean {
  if (eventType === 'keyUp') return false;
  if (key === 'Delete') return Boolean(modifiers & Modifier.Shift);
  // The code stands in for the letter on a layout that is not Latin.
  const copies = /^(c|x|insert)$/i.test(key) || code === 'KeyC' || code === 'KeyX';
  return copies && Boolean(modifiers & (Modifier.Control | Modifier.Meta));
}

/** Sends what a page copies to the person whose click or key copied it. */
export function shareCopies({ browser, clock }: SessionContext, actions: Actions): void {
  const gestures = new WeakMap<Tab, { viewer: Viewer; at: number; byKey: boolean }>();
  actions.on('input', (viewer, tab, message) => {
    const byKey = message.type === 'input_keyboard';
    const counts = byKey ? mayCopy(message) : message.eventType === 'mouseReleased' || message.eventType === 'touchEnd';
    if (counts) gestures.set(tab, { viewer, at: clock.now(), byKey });
  });
  browser.tabs.on('added', (tab) =>
    tab.focus.on('copied', (text, byKey) => {
      const gesture = gestures.get(tab);
      if (gesture?.byKey !== byKey || clock.now() - gesture.at > GESTURE_MS) return;
      // One gesture is good for one copy, since the next may be the agent's.
      gestures.delete(tab);
      if (text.length <= LIMITS.messageBytes) gesture.viewer.send({ type: 'clipboard', text });
      else gesture.viewer.notify('copy-failed', 'That is over a million characters. Copy it in parts.');
    }),
  );
}
