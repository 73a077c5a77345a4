import { isPrompt } from '@browser-stream/protocol';
import type { Input } from '../input.js';
import type { World, Worlds } from '../worlds.js';
import type { Answer, Prompts } from './prompts.js';

const ESCAPE = { type: 'rawKeyDown', key: 'Escape', code: 'Escape', windowsVirtualKeyCode: 27 } as const;

/** The popups of selects and of date, time and colour inputs, which are not in the picture. */
export function watchPickers(worlds: Worlds, input: Input, prompts: Prompts): void {
  const open = new Map<World, { withdraw?: () => void }>();
  const close = (world: World): void => {
    open.get(world)?.withdraw?.();
    open.delete(world);
  };
  const dismiss = async (world: World): Promise<void> => {
    // The native popup takes this key, so the page never sees it.
    if (await world.call('isPickerOpen')) await world.tab.cdp.send('Input.dispatchKeyEvent', ESCAPE);
  };
  const answer = (world: World, { accept, index, value }: Answer): Promise<unknown> =>
    input.exclusively(async () => {
      await dismiss(world);
      if (accept) await world.call('pick', index, value);
    });

  worlds.on('gone', close).onReport('picker', async (world, { prompt, leftOpen }) => {
    close(world);
    // A popup that nobody can see would swallow the person's next click or key.
    if (leftOpen) input.beforeNext(() => dismiss(world));
    if (!isPrompt(prompt) || !('rect' in prompt)) return;
    const entry: { withdraw?: () => void } = {};
    open.set(world, entry);
    const rect = await world.toTab(prompt.rect);
    if (open.get(world) === entry)
      entry.withdraw = prompts.ask(world.tab, { ...prompt, rect }, { answer: (given) => answer(world, given) });
  });
}
