import { StreamError } from '../stream-error.js';
import type { Binding } from './binding.js';

const GESTURE_MS = 3000;
const NEEDS_HTTPS = 'This page may not write to the clipboard. It needs https or localhost.';
const REFUSED = 'This page may not write to the clipboard. Allow it; a frame needs allow="clipboard-write".';

/** Writes remote copies to the local clipboard, once for each call of the function that it returns. */
export function bindClipboard(binding: Binding, sink: HTMLElement): () => void {
  const { client } = binding;
  let gestureAt = -Infinity;
  let write: (text: string, html?: string) => Promise<void>;
  const writeItem = async (forms: Record<string, string | Promise<string>>): Promise<void> =>
    navigator.clipboard.write([new ClipboardItem(forms)]);

  const noteGesture = (): void => {
    gestureAt = performance.now();
    write = async (text, html) =>
      html ? writeItem({ 'text/plain': text, 'text/html': html }) : navigator.clipboard.writeText(text);
    if (!/Apple/.test(navigator.vendor)) return;
    // Safari writes only during the gesture, but takes a promise. One that is broken leaves the clipboard as it was.
    const writing = writeItem({
      'text/plain': new Promise((resolve, reject) => {
        setTimeout(reject, GESTURE_MS);
        write = (text) => (resolve(text), writing);
      }),
    });
    // Most gestures copy nothing. The failure of one that does is reported below.
    writing.catch(() => {});
  };
  binding.onUnbind(
    client.on('clipboard', ({ text, html }) => {
      if (performance.now() - gestureAt > GESTURE_MS) return;
      gestureAt = -Infinity;
      write(text, html).catch((cause: unknown) =>
        binding.report(new StreamError('clipboard', navigator.clipboard ? REFUSED : NEEDS_HTTPS, { cause })),
      );
    }),
  );
  // Outside a text field, these keys may press the page's own Copy button.
  binding.listen(sink, 'keydown', ({ key }) => /^(Enter| )$/.test(key) && !client.latest.focus?.field && noteGesture());
  return noteGesture;
}
