import type { ClientMessages, InputMessage } from '@browser-stream/protocol';
import type { Size } from '../../size.js';
import { within } from '../../timing/within.js';
import type { FrameSession } from '../tabs/frame-sessions.js';
import type { Tab } from '../tabs/tab.js';
import type { World } from '../tabs/worlds.js';

type MouseMessage = ClientMessages['input_mouse'];

/** Where one process's part of the tab is, and how much its page has scaled it. */
interface Area {
  session: FrameSession;
  x: number;
  y: number;
  width: number;
  height: number;
  scale: number;
}

const BUTTON_BITS = { none: 0, left: 1, right: 2, middle: 4, back: 8, forward: 16 };
// What a browser reports for a mouse whose button is down.
const PRESSED_FORCE = 0.5;
// A hung frame must not keep input from the others.
const FRAME_WAIT_MS = 500;

/**
 * One tab's mouse. CDP sends each event to whichever frame is under it, so a drag that crosses into or out of a frame
 * from another site would lose its moves and its release. Those are sent straight to the frame where the drag began.
 */
export class Mouse {
  #buttons = 0;
  #pressedIn?: World;
  /** With the innermost frames first, and the tab's own last. */
  #drag?: { origin: Area; areas: Area[] };

  constructor(private readonly tab: Tab) {
    tab.worlds.onReport('input', (world, { kind }) => kind === 'click' && (this.#pressedIn = world));
    // Dragging a thing from one frame to another is the browser's own business.
    tab.worlds.onReport('drag-and-drop', () => (this.#drag = this.#pressedIn = undefined));
    tab.on('navigated', (newDocument) => newDocument && (this.#drag = undefined));
  }

  /** Whether later events cannot be sent until it is known which frame got this one. */
  mustFindFrame({ eventType }: InputMessage): boolean {
    return eventType === 'mousePressed' && this.tab.frames.all.length > 1;
  }

  async send(message: MouseMessage): Promise<void> {
    const { eventType: type, x, y, modifiers, deltaX = 0, deltaY = 0, penPressure } = message;
    const isClick = type === 'mousePressed' || type === 'mouseReleased';
    const { button = isClick ? 'left' : 'none', clickCount = isClick ? 1 : 0 } = message;
    const drag = this.#drag;
    const buttons = this.#noteButtons(type, BUTTON_BITS[button]);
    const event = { type, x, y, button, clickCount, modifiers };
    if (!buttons) this.#drag = undefined;

    const isOutside = drag && drag.areas.find((area) => contains(area, message)) !== drag.origin;
    if (isOutside && (type === 'mouseReleased' || (type === 'mouseMoved' && buttons))) {
      const { session, scale, ...corner } = drag.origin;
      const local = { x: Math.round((x - corner.x) / scale), y: Math.round((y - corner.y) / scale) };
      // Despite its name, this is a plain mouse event while touch is not emulated, and the only one that is not routed.
      return void (await session.cdp.send('Input.emulateTouchFromMouseEvent', { ...event, ...local }));
    }
    const force = buttons ? (penPressure ?? PRESSED_FORCE) : 0;
    const pointerType = penPressure === undefined ? 'mouse' : 'pen';
    if (type === 'mousePressed') this.#pressedIn = undefined;
    const sent = this.tab.cdp.send('Input.dispatchMouseEvent', {
      ...event,
      buttons,
      force,
      pointerType,
      deltaX,
      deltaY,
    });
    await (this.mustFindFrame(message) ? within(FRAME_WAIT_MS, this.#beginDrag(sent)) : sent);
  }

  #noteButtons(type: MouseMessage['eventType'], bit: number): number {
    if (type === 'mouseReleased') this.#buttons &= ~bit;
    else if (type === 'mouseMoved' && !bit) this.#buttons = 0;
    else this.#buttons |= bit;
    return this.#buttons;
  }

  async #beginDrag(pressed: Promise<unknown>): Promise<void> {
    const [main, ...others] = this.tab.frames.all;
    const whole = { session: main, x: 0, y: 0, width: Infinity, height: Infinity, scale: 1 };
    const areas = [whole];
    const measured = others.map(async (session) => {
      const area = await this.#measure(session).catch(this.tab.log.unlessGone('measuring a frame'));
      if (area) areas.push(area);
    });
    await Promise.all([pressed, within(FRAME_WAIT_MS / 2, Promise.all(measured))]);
    areas.sort((a, b) => a.width * a.height - b.width * b.height);
    const origin = areas.find(({ session }) => session === this.#pressedIn?.session);
    if (origin && this.#buttons) this.#drag ??= { origin, areas: [...areas] };
  }

  async #measure(session: FrameSession): Promise<Area | undefined> {
    const { worlds, frames } = this.tab;
    const world = worlds.all.find(({ frameId }) => frameId === session.rootFrameId);
    const size = (await world?.call('frameSize')) as Size | undefined;
    if (!size?.width) return undefined;
    const placed = await frames.toTab(session, session.rootFrameId, { x: 0, y: 0, ...size });
    return { session, ...placed, scale: placed.width / size.width };
  }
}

function contains(area: Area, { x, y }: MouseMessage): boolean {
  return x >= area.x && y >= area.y && x < area.x + area.width && y < area.y + area.height;
}
