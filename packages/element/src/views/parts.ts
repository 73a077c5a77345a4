import type { StreamClient } from '@browser-stream/client';
import type { Rect } from '@browser-stream/protocol';
import { html } from 'lit';
import type { LabelKey } from '../messages/messages.js';
import { say } from './say.js';

/** Anything that Lit can render. */
export type View = unknown;

export interface PromptView {
  render(interactive: boolean): View;
  /** Called once it is in the DOM. `hasFocus` says that the person is working in this viewer. */
  opened?(root: HTMLElement, hasFocus: boolean): void;
  /** Called whenever the picture may have moved, for a popup that belongs to a control in it. */
  place?(root: HTMLElement): void;
}

const ICONS = {
  back: 'M13 8H3m4-4L3 8l4 4',
  forward: 'M3 8h10M9 4l4 4-4 4',
  reload: 'M13 8a5 5 0 1 1-1.5-3.5L13 6m0-3.5V6H9.5',
  close: 'M4 4l8 8m0-8l-8 8',
  plus: 'M8 3v10M3 8h10',
  fullscreen: 'M2.5 6V2.5H6m4 0h3.5V6m0 4v3.5H10m-4 0H2.5V10',
  keyboard: 'M1.5 4h13v8h-13zM4 7h.01M6.7 7h.01M9.3 7h.01M12 7h.01M5 9.7h6',
  agent: 'M3 5.5h10v8H3zM8 5.5v-3M6 9v.5m4-.5v.5',
  move: 'M5 6l3-3 3 3M5 10l3 3 3-3',
  up: 'M4 10l4-4 4 4',
  down: 'M4 6l4 4 4-4',
  unzoom: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3L14 14M5 7h4',
  sound: 'M2 6h2.5L8 3v10l-3.5-3H2zM10.5 6a3 3 0 0 1 0 4M12.5 4a6 6 0 0 1 0 8',
  muted: 'M2 6h2.5L8 3v10l-3.5-3H2zM10.5 6l4 4m0-4l-4 4',
  warning: 'M8 2L1.5 13.5h13zM8 6.5v3m0 2h.01',
};

export function icon(name: keyof typeof ICONS): View {
  return html`<svg
    class=${name === 'back' || name === 'forward' ? 'mirrored' : ''}
    viewBox="0 0 16 16"
    aria-hidden="true"
  >
    <path d=${ICONS[name]}></path>
  </svg>`;
}

/** Words that a host can replace by filling the slot `<name>-label`. */
export function words(key: LabelKey): View {
  return labelSlot(key, say(key));
}

export function labelSlot(name: string, fallback: View): View {
  return html`<slot name="${name}-label">${fallback}</slot>`;
}

export function iconButton(
  name: keyof typeof ICONS,
  label: LabelKey,
  onClick: (event: MouseEvent) => void,
  disabled = false,
): View {
  return html`<button type="button" class="icon" part="button" ?disabled=${disabled} @click=${onClick}>
    ${icon(name)}<span class="hidden">${words(label)}</span>
  </button>`;
}

export function cancelAndOk(onCancel?: () => void): View {
  return html`${onCancel && html`<button type="button" part="button" @click=${onCancel}>${words('cancel')}</button>`}<button
      class="primary"
      part="button"
      data-focus
    >
      ${words('ok')}
    </button>`;
}

/** A form's submit handler, which is given the form's values. */
export function onSubmit(handle: (values: Record<string, string>) => void): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<string, string>);
  };
}

export function onEscape(cancel: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.key !== 'Escape' || event.isComposing) return;
    // Or it would also close a modal dialog of the host's that the element is in.
    event.preventDefault();
    cancel();
  };
}

const GAP = 4;
// Four and a half rows for a finger: the half shows that the list scrolls.
const LEAST_HEIGHT = 184;
const MOST_HEIGHT = 320;

/** Puts a popup under a box on the stage, or above it where there is more room, and keeps it inside the stage. */
export function place(popup: HTMLElement, box: Rect): void {
  const stage = popup.closest<HTMLElement>('.stage')!;
  const clamp = (value: number, max: number): number => Math.max(0, Math.min(value, max));
  const top = clamp(box.y, stage.clientHeight);
  const bottom = clamp(top + box.height, stage.clientHeight);
  const [above, below] = [top - GAP, stage.clientHeight - bottom - GAP];
  const goesBelow = Math.min(MOST_HEIGHT, popup.scrollHeight) <= below || below >= above;
  // A small stage has room on neither side, and the popup then covers the control.
  popup.style.maxHeight = `${Math.min(MOST_HEIGHT, stage.clientHeight, Math.max(LEAST_HEIGHT, goesBelow ? below : above))}px`;
  popup.style.minWidth = `${clamp(box.width, stage.clientWidth)}px`;
  popup.style.left = `${clamp(box.x, stage.clientWidth - popup.offsetWidth - GAP)}px`;
  popup.style.top = `${clamp(goesBelow ? bottom : top - popup.offsetHeight, stage.clientHeight - popup.offsetHeight - GAP)}px`;
}

/** Where a box of the remote page is on the stage, with the viewer's own zoom. */
export function toStage(stage: HTMLElement, { x, y, width, height }: Rect, client: StreamClient): Rect {
  const [outer, picture] = [stage, stage.querySelector('canvas')!].map((node) => node.getBoundingClientRect());
  // The host may have scaled the whole element.
  const hostScale = outer.width / stage.offsetWidth || 1;
  const { deviceWidth = picture.width, pageScaleFactor = 1 } = client.frame?.metadata ?? {};
  const scale = (picture.width * pageScaleFactor) / deviceWidth / hostScale;
  return {
    x: (picture.x - outer.x) / hostScale + x * scale,
    y: (picture.y - outer.y) / hostScale + y * scale,
    width: width * scale,
    height: height * scale,
  };
}

/** Places a popup at the remote control that it belongs to. */
export function anchor(popup: HTMLElement, rect: Rect, client: StreamClient): void {
  place(popup, toStage(popup.closest<HTMLElement>('.stage')!, rect, client));
}
