import type { FocusedField, Rect } from '@browser-stream/protocol';
import type { PageCore } from './core.js';

// A report for every keystroke would cost as much as its pixels do.
const TYPING_SETTLE_MS = 400;
const MODE_OF_TYPE: Record<string, string> = {
  email: 'email',
  url: 'url',
  tel: 'tel',
  search: 'search',
  number: 'decimal',
};

let ruler: OffscreenCanvasRenderingContext2D | null = null;

/** A field does not tell where its caret is, and a mirror element would show to the page, so the text is measured. */
function caretIn(field: HTMLInputElement | HTMLTextAreaElement): Rect {
  const box = field.getBoundingClientRect();
  const style = getComputedStyle(field);
  ruler ??= new OffscreenCanvas(1, 1).getContext('2d')!;
  ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const padding = parseFloat(style.paddingLeft);
  const before = field.value.slice(0, field.selectionEnd ?? undefined);
  // A password's width would say something about it.
  const lines = (field.type === 'password' ? '•'.repeat(before.length) : before).split('\n');
  const room = field instanceof HTMLTextAreaElement ? Math.max(1, field.clientWidth - 2 * padding) : Infinity;
  const widths = lines.slice(-100).map((line) => ruler!.measureText(line.slice(0, 2000)).width);
  const row = widths.reduce((rows, width) => rows + Math.floor(width / room), lines.length - 1);
  const height = room === Infinity ? box.height : parseFloat(style.lineHeight) || parseFloat(style.fontSize) * 1.2;
  const x = box.x + field.clientLeft + padding + (widths[widths.length - 1] % room) - field.scrollLeft;
  const y = box.y + row * height - field.scrollTop;
  return {
    x: Math.max(box.x, Math.min(x, box.right)),
    y: Math.max(box.y, Math.min(y, box.bottom - height)),
    width: 1,
    height,
  };
}

export function watchFocus(core: PageCore): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let urgent = false;
  const describe = (): FocusedField | null => {
    const element = core.active();
    if (core.isTextField(element)) {
      const inputMode = element.inputMode || MODE_OF_TYPE[element.type] || 'text';
      return element.readOnly
        ? null
        : { inputMode, secret: element.type === 'password', caret: core.onScreen(caretIn(element)) };
    }
    if (!(element instanceof HTMLElement) || !element.isContentEditable) return null;
    const selection = getSelection();
    const caret =
      (selection?.rangeCount && selection.getRangeAt(0).getClientRects()[0]) || element.getBoundingClientRect();
    return { inputMode: element.inputMode || 'text', secret: false, caret: core.onScreen(caret) };
  };

  const schedule = (delay: number): void => {
    if (urgent) return;
    urgent = delay === 0;
    clearTimeout(timer);
    timer = setTimeout(() => {
      urgent = false;
      if (core.hasKeyboard())
        core.report('focus', { field: describe(), origin, autocomplete: core.active()?.getAttribute('autocomplete') });
    }, delay);
  };
  const now = (): void => schedule(0);
  core.listen(['focus', 'blur', 'click', 'compositionstart'], now);
  core.listen(['keyup', 'input', 'scrollend'], () => schedule(TYPING_SETTLE_MS));
  core.onReveal.push(now);
  core.calls.reportFocus = now;
  now();
}
