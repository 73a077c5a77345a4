import type { FocusedField } from '@browser-stream/protocol';
import { Emitter } from '../../emitter.js';
import { originOf } from '../prompts/prompts.js';
import type { World, Worlds } from '../tabs/worlds.js';

const AUTOFILL = /\b(one-time-code|username|email|current-password|new-password)\b/;

/** What a page put on its clipboard. Both forms are empty if it held neither, as an image does. */
export interface Copy {
  text: string;
  html: string;
  /** Whether it followed a key or a click. Undefined for `navigator.clipboard`, which may follow either. */
  byKey?: boolean;
}

const asText = (value: unknown): string => (typeof value === 'string' ? value : '');

/** What a viewer needs beside the picture in order to type and point: the focused field and the cursor's shape. */
export class FocusTracker extends Emitter<{ change: []; copied: [Copy] }> {
  field: FocusedField | null = null;
  cursor = 'default';
  tooltip = '';
  #focusedWorld?: World;
  #reports = 0;

  constructor(private readonly worlds: Worlds) {
    super(worlds.log);
    worlds.onReport('focus', (world, { field, origin, autocomplete }) => {
      const hints = { origin: originOf(String(origin)), autocomplete: AUTOFILL.exec(String(autocomplete))?.[0] };
      return this.#focus(world, field ? { ...(field as FocusedField), ...hints } : null);
    });
    worlds.on('gone', (world) => world === this.#focusedWorld && this.#focus(undefined, null));
    worlds.onReport('copied', (_world, { text, html, byKey }) =>
      this.emit('copied', { text: asText(text), html: asText(html), byKey: byKey as boolean | undefined }),
    );
    worlds.onReport('rich-paste-failed', (_world, { reason }) =>
      this.log.debug('A paste went as plain text', { reason }),
    );
    worlds.onReport('cursor', (_world, { cursor, tooltip }) => {
      if (!/^[a-z-]{1,20}$/.test(String(cursor))) return;
      this.cursor = String(cursor);
      this.tooltip = String(tooltip);
      this.emit('change');
    });
  }

  /** Asks the page again. A tab that nobody watched may have had no focus to report. */
  refresh(): void {
    for (const world of this.worlds.all) world.call('reportFocus').catch(this.log.unlessGone('reading the focus'));
  }

  /** Whether the keyboard is in a PDF, whose viewer copies without any event. */
  async isInPdf(): Promise<boolean> {
    const ask = (world: World): Promise<unknown> =>
      world.call('showsFocusedPdf').catch(this.log.unlessGone('looking for a PDF'));
    return (await Promise.all(this.worlds.all.map(ask))).includes(true);
  }

  async #focus(world: World | undefined, field: FocusedField | null): Promise<void> {
    const report = ++this.#reports;
    const placed =
      world && field
        ? {
            ...field,
            inputMode: String(field.inputMode),
            secret: Boolean(field.secret),
            caret: await world.toTab(field.caret),
          }
        : null;
    // Placing the caret takes a round trip, in which a newer report may have come.
    if (report !== this.#reports) return;
    this.#focusedWorld = world;
    this.field = placed;
    this.emit('change');
  }
}
