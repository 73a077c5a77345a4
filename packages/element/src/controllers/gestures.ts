import type { StreamClient } from '@browser-stream/client';
import type { ServerMessages } from '@browser-stream/protocol';
import { find, isInteractive, type ClientController, type Host } from './host.js';
import type { Point, ZoomController } from './zoom.js';

type PageUse = Omit<ServerMessages['touch_use'], 'type'>;

/** The fingers on the stage, from the first that lands until the last is lifted. */
interface Gesture {
  fingers: Map<number, PointerEvent>;
  first: PointerEvent;
  /** What the page does with these touches, once it has said. */
  use?: PageUse;
  isTap: boolean;
  /** Whether it has moved the picture. */
  isLocal: boolean;
  /** Whether the page has been told to forget these touches. */
  isCancelled: boolean;
  undo(): void;
}

const UNUSED: PageUse = { fingers: Infinity, drags: false, pinches: false, taps: false };
const SLOP = 8;
const DOUBLE_TAP = { ms: 300, pixels: 40 };
// A finger that rests this long before it moves drags in the page, even when the picture is zoomed.
const HOLD_MS = 350;
const WHEEL_ZOOM = 0.01;

const at = ({ clientX: x, clientY: y }: MouseEvent): Point => ({ x, y });
const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

function measure(fingers: Map<number, PointerEvent>): { centre: Point; spread: number } {
  const [a, b = a] = [...fingers.values()].map(at);
  return { centre: { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }, spread: distance(a, b) || 1 };
}

/**
 * Decides whether a gesture zooms the picture or goes to the page.
 *
 * Every finger that lands goes to the page. A pinch, or a drag on a zoomed picture, then moves the picture at once and is
 * kept from the page. Meanwhile the page says whether it uses such gestures, as a map does. If it does, the picture is put
 * back and the page gets the rest. If not, its touches are cancelled.
 */
export class GestureController implements ClientController {
  #gesture?: Gesture;
  #lastTap?: Gesture & { endedAt: number };

  constructor(
    private readonly host: Host,
    private readonly zoom: ZoomController,
  ) {
    const listen = <Heard extends Event>(type: string, listener: (event: Heard) => void): void => {
      const onPicture = (event: Event): unknown =>
        (event.composedPath()[0] as Element).matches?.('canvas, .stage') && listener(event as Heard);
      host.addEventListener(type, onPicture, { capture: true, passive: false });
    };
    listen<PointerEvent>('pointerdown', (event) => event.pointerType === 'touch' && this.#land(event));
    listen<PointerEvent>('pointermove', (event) => this.#move(event));
    for (const type of ['pointerup', 'pointercancel']) listen<PointerEvent>(type, (event) => this.#lift(event));
    listen<WheelEvent>('wheel', (event) => this.#wheel(event));
    // Safari reports a trackpad's pinch in events of its own.
    let lastScale = 1;
    for (const type of ['gesturestart', 'gesturechange'])
      listen<MouseEvent & { scale: number }>(type, (event) => {
        event.preventDefault();
        if (type === 'gesturechange' && !this.#gesture) zoom.move(event.scale / lastScale, at(event), { x: 0, y: 0 });
        lastScale = event.scale;
      });
  }

  attach(client: StreamClient): void {
    client.on('touch_use', (use) => {
      const gesture = this.#gesture ?? this.#lastTap;
      if (!gesture || gesture.isCancelled) return;
      gesture.use = use;
      if (!gesture.isLocal || this.#isForViewer(gesture)) return this.#cancelOnceSure(gesture);
      gesture.undo();
      gesture.isLocal = false;
      for (const finger of gesture.fingers.values()) this.#replay('pointermove', finger);
    });
  }

  #land(event: PointerEvent): void {
    const isForPage = isInteractive(this.host) && event.composedPath()[0] instanceof HTMLCanvasElement;
    if (event.isPrimary) this.#gesture = undefined;
    const gesture = (this.#gesture ??= {
      fingers: new Map(),
      first: event,
      isTap: true,
      isLocal: false,
      isCancelled: false,
      undo: this.zoom.save(),
    });
    gesture.fingers.set(event.pointerId, event);
    gesture.isTap &&= gesture.fingers.size === 1;
    if (!isForPage || this.#isSecondTap(gesture)) this.#cancel(gesture);
    if (gesture.isCancelled) event.stopPropagation();
  }

  #move(event: PointerEvent): void {
    const gesture = this.#gesture;
    if (!gesture?.fingers.has(event.pointerId)) return;
    const { fingers, first } = gesture;
    if (gesture.isTap && distance(at(event), at(first)) < SLOP) return;
    if (gesture.isTap && event.timeStamp - first.timeStamp > HOLD_MS && !gesture.isCancelled)
      gesture.use = { ...UNUSED, fingers: 1, drags: true };
    gesture.isTap = false;
    const before = measure(fingers);
    const after = measure(fingers.set(event.pointerId, event));
    if (!this.#isForViewer(gesture)) return;
    event.stopPropagation();
    gesture.isLocal = true;
    this.#cancelOnceSure(gesture);
    const by = { x: after.centre.x - before.centre.x, y: after.centre.y - before.centre.y };
    const left = this.zoom.move(after.spread / before.spread, before.centre, by);
    // At the picture's edge, a drag goes on to scroll the page.
    if (fingers.size === 1 && gesture.isCancelled) this.#scrollPage(event, left);
  }

  #lift(event: PointerEvent): void {
    const gesture = this.#gesture;
    if (!gesture?.fingers.delete(event.pointerId)) return;
    if (gesture.isLocal) this.#cancel(gesture);
    if (gesture.fingers.size) return;
    const isTap = gesture.isTap && event.type === 'pointerup';
    const isDouble = isTap && this.#isSecondTap(gesture);
    if (isDouble) this.zoom.toggle(at(event));
    else if (isTap && !gesture.isCancelled) this.zoom.followCaret();
    this.#lastTap = isTap && !isDouble ? { ...gesture, endedAt: event.timeStamp } : undefined;
    this.#gesture = undefined;
    this.host.requestUpdate();
  }

  #wheel(event: WheelEvent): void {
    const { zoom, host } = this;
    const { ctrlKey, deltaMode, deltaX, deltaY } = event;
    // A trackpad's pinch comes as the wheel with Control. A map, which shows a grabbing hand, zooms by it itself.
    const isPinch = ctrlKey && !(isInteractive(host) && /grab|move/.test(host.client?.latest.cursor?.cursor ?? ''));
    if (!isPinch && (ctrlKey || zoom.scale === 1 || deltaMode)) return;
    const factor = isPinch ? Math.exp(-Math.max(-30, Math.min(deltaY * (deltaMode ? 30 : 1), 30)) * WHEEL_ZOOM) : 1;
    const by = isPinch ? { x: 0, y: 0 } : { x: -deltaX, y: -deltaY };
    const left = zoom.move(factor, at(event), by);
    event.preventDefault();
    event.stopPropagation();
    if (!isPinch) this.#scrollPage(event, left);
  }

  #isForViewer({ fingers, use, isCancelled }: Gesture): boolean {
    if (isCancelled) return true;
    if (fingers.size === 1) return this.zoom.scale > 1 && !use?.drags;
    // A server that never says what the page uses leaves two fingers to the page.
    return Boolean(this.host.client?.supports('touch.1')) && !use?.pinches;
  }

  /** Two taps on a button or a field are two taps, and a picture at its true size needs no zoom. */
  #isSecondTap({ first }: Gesture): boolean {
    const last = this.#lastTap;
    if (!last || last.use?.taps || (this.zoom.scale === 1 && this.zoom.fittedScale > 0.9)) return false;
    return first.timeStamp - last.endedAt < DOUBLE_TAP.ms && distance(at(first), at(last.first)) < DOUBLE_TAP.pixels;
  }

  #cancelOnceSure(gesture: Gesture): void {
    const isSure = (gesture.use?.fingers ?? 0) >= gesture.fingers.size || !this.host.client?.supports('touch.1');
    if (gesture.isLocal && isSure) this.#cancel(gesture);
  }

  #cancel(gesture: Gesture): void {
    if (!gesture.isCancelled) this.#replay('pointercancel', gesture.first);
    gesture.isCancelled = true;
  }

  #scrollPage({ clientX, clientY }: MouseEvent, { x, y }: Point): void {
    const perPixel = -1 / (this.zoom.fittedScale * this.zoom.scale);
    if (Math.hypot(x, y) > 0.1)
      this.#send(new WheelEvent('wheel', { clientX, clientY, deltaX: x * perPixel, deltaY: y * perPixel }));
  }

  #replay(type: string, { pointerId, pointerType, clientX, clientY }: PointerEvent): void {
    this.#send(new PointerEvent(type, { pointerId, pointerType, clientX, clientY }));
  }

  /** The event is not composed, so it reaches the input binding on the canvas and never our own listeners. */
  #send(event: Event): void {
    find(this.host, 'canvas')!.dispatchEvent(event);
  }
}
