import { StreamError } from '../stream-error.js';
import type { Binding } from './binding.js';

const GESTURE_MS = 3000;

/** Writes remote copies to the local clipboard, once for each call of the function that it returns. */
export function bindClipboard(binding: Binding): () => void {
  let gestureAt = -Infinity;
  const write = async (text: string): Promise<void> => navigator.clipboard.writeText(text);
  binding.onUnbind(
    binding.client.on('clipboard', ({ text }) => {
      if (performance.now() - gestureAt > GESTURE_MS) return;
      gestureAt = -Infinity;
      write(text).catch((cause: unknown) => {
        binding.report(
          new StreamError(
            'clipboard',
            'This page may not write to the clipboard. It needs https or localhost, and in a frame allow="clipboard-write".',
            { cause },
          ),
        );
      });
    }),
  );
  return () => void (gestureAt = performance.now());
}
