import type { ClientMessages } from '@browser-stream/protocol';
import { ignore, within } from '../errors.js';
import { toKeyEvent } from './keys.js';
import type { Supervisor } from './supervisor.js';
import type { Tab } from './tab.js';
import type { Tabs } from './tabs.js';

export type InputMessage = ClientMessages['input_mouse' | 'input_keyboard' | 'input_touch'];

const LONGEST_KEY_TEXT = 3;
const EXCLUSIVE_WAIT_MS = 2000;
const SETTING_WAIT_MS = 1000;

/** Sends input to the active tab in order, without waiting for the browser's replies. */
export class Input {
  /** Whether the browser runs on macOS, whose shortcuts differ. */
  isMac = false;
  #lastSent: Promise<unknown> = Promise.resolve();
  #barrier?: Promise<unknown>;
  #deferred?: () => Promise<unknown>;

  constructor(
    supervisor: Supervisor,
    private readonly tabs: Tabs,
  ) {
    supervisor.on('connected', ({ cdp }) => {
      cdp.send('Browser.getVersion').then(({ userAgent }) => (this.isMac = userAgent.includes('Macintosh')), ignore);
    });
  }

  /** The id of the tab that input goes to now. */
  get target(): string | undefined {
    return this.tabs.active?.id;
  }

  /** Resolves when the browser has handled the message or refused it. */
  dispatch(message: InputMessage, tabId = this.target): Promise<unknown> {
    const tab = this.tabs.all.find(({ id }) => id === tabId);
    if (this.#deferred && message.eventType !== 'mouseMoved') {
      void this.exclusively(this.#deferred);
      this.#deferred = undefined;
    }
    return this.inOrder(() => tab && this.#send(tab, message));
  }

  /** Puts off `work` until a person next does more than hover, so that it cannot get in the agent's way. */
  beforeNext(work: () => Promise<unknown>): void {
    this.#deferred = work;
  }

  /** Runs `send` at once, unless exclusive work is ahead of it. */
  inOrder(send: () => Promise<unknown> | undefined): Promise<unknown> {
    const run = async (): Promise<unknown> => send()?.catch(ignore);
    return (this.#lastSent = this.#barrier ? this.#barrier.then(run) : run());
  }

  /** For input that takes several round trips, like a paste: it starts after earlier input and holds back later input. */
  exclusively(work: () => Promise<unknown>): Promise<unknown> {
    const earlier = Promise.all([this.#barrier, within(EXCLUSIVE_WAIT_MS, this.#lastSent)]);
    return this.#holdFor(earlier.then(() => within(EXCLUSIVE_WAIT_MS, work())));
  }

  /** Holds back later input until a setting has reached the page. A busy page takes input ahead of other commands. */
  afterSetting(applied: Promise<unknown>): void {
    void this.#holdFor(Promise.all([this.#barrier, within(SETTING_WAIT_MS, applied)]));
  }

  #holdFor(work: Promise<unknown>): Promise<unknown> {
    const barrier = work.catch(ignore);
    void barrier.then(() => this.#barrier === barrier && (this.#barrier = undefined));
    return (this.#barrier = barrier);
  }

  #send({ cdp }: Tab, message: InputMessage): Promise<unknown> {
    switch (message.type) {
      case 'input_mouse': {
        const { eventType: type, x, y, modifiers, deltaX = 0, deltaY = 0 } = message;
        const isClick = type === 'mousePressed' || type === 'mouseReleased';
        const { button = isClick ? 'left' : 'none', clickCount = isClick ? 1 : 0 } = message;
        return cdp.send('Input.dispatchMouseEvent', { type, x, y, button, clickCount, deltaX, deltaY, modifiers });
      }
      case 'input_keyboard': {
        const event = toKeyEvent(message, this.isMac);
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
