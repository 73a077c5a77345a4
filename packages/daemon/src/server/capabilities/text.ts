import { Modifier, type ClientMessages } from '@browser-stream/protocol';
import type { RemoteBrowser } from '../../browser/remote-browser.js';
import { LIMITS } from '../../limits.js';
import type { Capability, Hub } from '../hub.js';
import type { Viewer } from '../viewer.js';

const GESTURE_MS = 2000;

function mayCopy({ eventType, key = '', code, modifiers = 0 }: ClientMessages['input_keyboard']): boolean {
  if (eventType === 'keyUp') return false;
  if (key === 'Delete') return Boolean(modifiers & Modifier.Shift);
  // The code stands in for the letter on a layout that is not Latin.
  const copies = /^(c|x|insert)$/i.test(key) || code === 'KeyC' || code === 'KeyX';
  return copies && Boolean(modifiers & (Modifier.Control | Modifier.Meta));
}

/** Compositions and pastes going in, and the focused field and copied text coming out. */
export function text(hub: Hub, { text }: RemoteBrowser): Capability {
  const unanswered = new WeakMap<Viewer, number>();
  let gesture: { viewer: Viewer; at: number; byKey: boolean } | undefined;
  const noteGesture = (viewer: Viewer, byKey = false): unknown => (gesture = { viewer, at: Date.now(), byKey });

  text.on('focus', (field) => hub.setState({ type: 'focus', field }));
  // Only the person who just clicked or pressed a copying chord gets it, and once: the next copy may be the agent's.
  text.on('copied', (copied, byKey) => {
    if (gesture?.byKey !== byKey || Date.now() - gesture.at > GESTURE_MS) return;
    const { viewer } = gesture;
    gesture = undefined;
    if (copied.length <= LIMITS.messageBytes) viewer.send({ type: 'clipboard', text: copied });
    else viewer.notify('copy-failed', 'That is over a million characters. Copy it in parts.');
  });
  return {
    grants: ['text.1'],
    on: {
      async input_text(message, viewer) {
        const waiting = unanswered.get(viewer) ?? 0;
        const weight =
          message.action === 'paste' ? Math.max(message.text.length, 64 * 1024) : message.text.length + 1024;
        if (waiting > LIMITS.unansweredTextChars)
          throw new Error('The page is not responding, so text is being dropped. Wait, or reload it.');
        unanswered.set(viewer, waiting + weight);
        await text.enter(message);
        unanswered.set(viewer, (unanswered.get(viewer) ?? 0) - weight);
      },
      input_mouse: ({ eventType }, viewer) => eventType === 'mouseReleased' && noteGesture(viewer),
      input_touch: ({ eventType }, viewer) => eventType === 'touchEnd' && noteGesture(viewer),
      input_keyboard: (message, viewer) => mayCopy(message) && noteGesture(viewer, true),
    },
    leave: (viewer) => gesture?.viewer === viewer && (gesture = undefined),
  };
}
