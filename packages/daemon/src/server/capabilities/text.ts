import { Modifier } from '@browser-stream/protocol';
import type { RemoteBrowser } from '../../browser/remote-browser.js';
import { LIMITS } from '../../limits.js';
import type { Capability, Hub } from '../hub.js';
import type { Viewer } from '../viewer.js';

const GESTURE_MS = 2000;

/** Compositions and pastes going in, and the focused field and copied text coming out. */
export function text(hub: Hub, { text }: RemoteBrowser): Capability {
  const unanswered = new WeakMap<Viewer, number>();
  let gesture: { viewer: Viewer; at: number } | undefined;
  const noteGesture = (viewer: Viewer): unknown => (gesture = { viewer, at: Date.now() });

  text.on('focus', (field) => hub.setState({ type: 'focus', field }));
  // Only the person who just clicked or pressed a chord gets it: never a bystander, and never the agent's copy.
  text.on('copied', (copied) => {
    if (!gesture || Date.now() - gesture.at > GESTURE_MS) return;
    if (copied.length <= LIMITS.messageBytes) gesture.viewer.send({ type: 'clipboard', text: copied });
    else gesture.viewer.notify('copy-failed', 'That is over a million characters. Copy it in parts.');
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
      input_keyboard: ({ key, modifiers = 0 }, viewer) =>
        (modifiers & (Modifier.Control | Modifier.Meta) || key === 'Delete') && noteGesture(viewer),
    },
    leave: (viewer) => gesture?.viewer === viewer && (gesture = undefined),
  };
}
