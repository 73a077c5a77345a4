import type { RemoteBrowser } from '../../browser/remote-browser.js';
import type { Capability, Hub } from '../hub.js';

const TOO_OLD =
  'The remote browser is too old to show this list. Use the keyboard, or update it to Chromium 150 or later.';

/** What the picture lacks: the pending prompt and the cursor's shape. */
export function prompts(hub: Hub, { prompts, worlds, tabs }: RemoteBrowser): Capability {
  prompts.on('change', () => hub.setState({ type: 'prompt', prompt: prompts.current ?? null }));
  worlds.onReport('cursor', ({ tab }, { cursor }) => {
    if (tab === tabs.active && /^[a-z-]{1,20}$/.test(String(cursor)))
      hub.setState({ type: 'cursor', cursor: String(cursor) });
  });
  worlds.onReport('picker-unseen', () => hub.broadcast({ type: 'notice', code: 'browser-too-old', message: TOO_OLD }));
  return { grants: ['prompts.1', 'cursor.1'], on: { prompt_answer: (answer) => prompts.answer(answer) } };
}
