import type { ClientMessages, InputMessage } from '@browser-stream/protocol';
import { Emitter } from '../../emitter.js';
import type { Tab } from '../tabs/tab.js';
import { toKeyEvent } from './keys.js';
import { paste } from './paste.js';

const LONGEST_KEY_TEXT = 3;
// The page's report of an event can arrive a little after the browser's answer to the command that sent it.
const REPORT_LAG_MS = 150;

/** Sends viewers' input to one tab, and notices input that came from elsewhere. The caller keeps it in order. */
export class TabInput extends Emitter<{ byAgent: [] }> {
  /** Whether the page's latest click or key press went into a text field. */
  wasTextEntry = false;
  readonly #preparations = new Map<string, () => Promise<unknown>>();
  #unanswered = 0;
  #answeredAt = -Infinity;

  constructor(private readonly tab: Tab) {
    super(tab.log);
    tab.worlds.onReport('input', (_world, { isTextEntry }) => {
      this.wasTextEntry = Boolean(isTextEntry);
      // The page cannot tell who sent an event. If we were sending none at the time, it was the agent.
      if (!this.#unanswered && performance.now() - this.#answeredAt > REPORT_LAG_MS) this.emit('byAgent');
    });
  }

  /** Puts off `work` until a person next does more than hover. Later work of the same name replaces it. */
  beforeNextAction(name: string, work: () => Promise<unknown>): void {
    this.#preparations.set(name, work);
  }

  /** The work that has to be done before a person's next action, if there is any. */
  takePreparation(): (() => Promise<unknown>) | undefined {
    const all = [...this.#preparations.values()];
    this.#preparations.clear();
    return all.length ? () => Promise.all(all.map((work) => work())) : undefined;
  }

  /** Sends at once, and resolves when the browser has handled the message or refused it. */
  async dispatch(message: InputMessage): Promise<void> {
    this.#unanswered++;
    try {
      await this.#send(message);
    } catch (error) {
      // Chromium refuses events that make no sense, such as the end of a touch that never began.
      this.log.debug('The browser refused an input event', { type: message.type, error });
    } finally {
      this.#unanswered--;
      this.#answeredAt = performance.now();
    }
  }

  enterText({ action, text }: ClientMessages['input_text']): Promise<unknown> {
    const { cdp } = this.tab;
    if (action === 'paste') return paste(this.tab, text);
    if (action === 'insert') return cdp.send('Input.insertText', { text });
    return cdp.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
  }

  #send(message: InputMessage): Promise<unknown> {
    const { cdp, connection } = this.tab;
    switch (message.type) {
      case 'input_mouse': {
        const { eventType: type, x, y, modifiers, deltaX = 0, deltaY = 0 } = message;
        const isClick = type === 'mousePressed' || type === 'mouseReleased';
        const { button = isClick ? 'left' : 'none', clickCount = isClick ? 1 : 0 } = message;
        return cdp.send('Input.dispatchMouseEvent', { type, x, y, button, clickCount, deltaX, deltaY, modifiers });
      }
      case 'input_keyboard': {
        const event = toKeyEvent(message, connection.isMac);
        const { text = '' } = event;
        return text.length > LONGEST_KEY_TEXT
          ? cdp.send('Input.insertText', { text })
          : cdp.send('Input.dispatchKeyEvent', event);
      }
      case 'input_touch': {
        const { eventType: type, modifiers } = message;
        const touchPoints = type === 'touchCancel' ? [] : message.touchPoints;
        return cdp.send('Input.dispatchTouchEvent', { type, touchPoints, modifiers });
      }
    }
  }
}
