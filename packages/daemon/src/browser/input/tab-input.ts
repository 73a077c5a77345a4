import type { ClientMessages, InputMessage } from '@browser-stream/protocol';
import { Emitter } from '../../emitter.js';
import type { Tab } from '../tabs/tab.js';
import { toKeyEvent } from './keys.js';
import { Mouse } from './mouse.js';
import { paste } from './paste.js';

const LONGEST_KEY_TEXT = 3;
// The page's report of an event can arrive a little after the browser's answer to the command that sent it.
const REPORT_LAG_MS = 150;
const KINDS = ['move', 'click', 'type', 'scroll'] as const;

/** Input that the page got from something other than a viewer. `x` and `y` are in the tab's coordinates. */
export interface AgentInput {
  action: (typeof KINDS)[number];
  x?: number;
  y?: number;
}

/** The kinds of event that a message of ours can cause in the page. */
function kindsCausedBy({ type, eventType }: InputMessage): readonly AgentInput['action'][] {
  if (type === 'input_keyboard') return ['type'];
  if (type === 'input_touch') return KINDS;
  if (eventType === 'mouseMoved') return ['move'];
  // A click can also drop text, or paste it with the middle button.
  return eventType === 'mouseWheel' ? ['move', 'scroll'] : ['move', 'click', 'type'];
}

/** Sends viewers' input to one tab, and notices input that came from elsewhere. The caller keeps it in order. */
export class TabInput extends Emitter<{ byAgent: [AgentInput]; dispatched: [InputMessage] }> {
  /** Whether the page's latest click or key press went into a text field. */
  wasTextEntry = false;
  readonly mouse: Mouse;
  readonly #preparations = new Map<string, () => Promise<unknown>>();
  readonly #ours = new Map(KINDS.map((kind) => [kind, { unanswered: 0, answeredAt: -Infinity }]));

  constructor(private readonly tab: Tab) {
    super(tab.log);
    this.mouse = new Mouse(tab);
    tab.worlds.onReport('input', async (world, { kind, x, y, isTextEntry, sinceMs }) => {
      const action = kind as AgentInput['action'];
      const ours = this.#ours.get(action);
      if (typeof isTextEntry === 'boolean') this.wasTextEntry = isTextEntry;
      // The page cannot tell who sent an event. If we were sending none of its kind at the time, it was the agent.
      if (!ours || ours.unanswered || performance.now() - ours.answeredAt <= REPORT_LAG_MS + Number(sinceMs ?? 0))
        return;
      const at = typeof x === 'number' && typeof y === 'number' && (await world.toTab({ x, y, width: 0, height: 0 }));
      this.emit('byAgent', at ? { action, x: at.x, y: at.y } : { action });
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
    await this.asViewer(kindsCausedBy(message), () => this.#send(message)).catch((error: unknown) =>
      // Chromium refuses events that make no sense, such as the end of a touch that never began.
      this.log.debug('The browser refused an input event', { type: message.type, error }),
    );
    this.emit('dispatched', message);
  }

  enterText({ action, text }: ClientMessages['input_text']): Promise<unknown> {
    const { cdp } = this.tab;
    return this.asViewer(['type'], () => {
      if (action === 'paste') return paste(this.tab, text);
      if (action === 'insert') return cdp.send('Input.insertText', { text });
      return cdp.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
    });
  }

  /** Runs `send`, and takes the page's events of these kinds for a viewer's meanwhile. */
  async asViewer(kinds: readonly AgentInput['action'][], send: () => Promise<unknown>): Promise<void> {
    const counts = kinds.map((kind) => this.#ours.get(kind)!);
    for (const count of counts) count.unanswered++;
    try {
      await send();
    } finally {
      for (const count of counts)
        Object.assign(count, { unanswered: count.unanswered - 1, answeredAt: performance.now() });
    }
  }

  #send(message: InputMessage): Promise<unknown> {
    const { cdp, connection } = this.tab;
    switch (message.type) {
      case 'input_mouse':
        return this.mouse.send(message);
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
