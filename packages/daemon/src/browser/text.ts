import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientMessages, FocusedField } from '@browser-stream/protocol';
import { ignore, within } from '../errors.js';
import type { Input } from './input.js';
import type { Tab } from './tab.js';
import type { Tabs } from './tabs.js';
import type { World, Worlds } from './worlds.js';

const FIND_FOCUS_MS = 500;
const FIND_FOCUS_TRIES = 20;
const ASK_AGAIN_MS = 25;

/** Text that goes in other than by keys, the field that has the focus, and what the page copies. */
export class TextEntry extends EventEmitter<{ focus: [FocusedField | null]; copied: [text: string, byKey: boolean] }> {
  #focused?: World;

  constructor(
    private readonly tabs: Tabs,
    private readonly worlds: Worlds,
    private readonly input: Input,
  ) {
    super();
    let reports = 0;
    const blur = (): void => {
      reports++;
      this.#focused = undefined;
      this.emit('focus', null);
    };
    worlds.onReport('focus', async (world, report) => {
      if (world.tab !== tabs.active) return;
      const turn = ++reports;
      const field = report.field as FocusedField | null;
      const placed = field && {
        inputMode: String(field.inputMode),
        secret: Boolean(field.secret),
        caret: await world.toTab(field.caret),
      };
      if (turn !== reports) return;
      this.#focused = world;
      this.emit('focus', placed);
    });
    worlds.onReport(
      'copied',
      (world, { text, byKey }) => world.tab === tabs.active && this.emit('copied', String(text), Boolean(byKey)),
    );
    worlds.on('gone', (world) => world === this.#focused && blur());
    tabs.on('active', (tab) => {
      blur();
      for (const world of worlds.of(tab)) world.call('reportFocus').catch(ignore);
    });
  }

  enter({ action, text }: ClientMessages['input_text']): Promise<unknown> {
    const tab = this.tabs.active;
    if (action === 'paste') return this.input.exclusively(async () => tab && this.#paste(tab, text));
    const caret = { selectionStart: text.length, selectionEnd: text.length };
    return this.input.inOrder(() =>
      action === 'compose'
        ? tab?.cdp.send('Input.imeSetComposition', { text, ...caret })
        : tab?.cdp.send('Input.insertText', { text }),
    );
  }

  /** Just after the focus crosses between processes, the frame that it left still claims it, so they are asked again. */
  async #findKeyboard(tab: Tab): Promise<World | undefined> {
    for (let tries = 1; ; tries++) {
      const claims: World[] = [];
      const asked = this.worlds.of(tab).map(async (world) => (await world.call('hasKeyboard')) && claims.push(world));
      await within(FIND_FOCUS_MS, Promise.allSettled(asked));
      if (claims.length < 2 || tries === FIND_FOCUS_TRIES) return claims[0];
      await sleep(ASK_AGAIN_MS);
    }
  }

  /** The browser's own clipboard is left alone: it may be its owner's, and the text may be a password. */
  async #paste(tab: Tab, text: string): Promise<void> {
    const world = await this.#findKeyboard(tab);
    const rest = world ? await world.call('paste', text) : text;
    if (rest) await tab.cdp.send('Input.insertText', { text: String(rest) });
  }
}
