import type { PageCore } from './core.js';

// Inserted text is laid out line by line: 2,000 lines take ten seconds that way, and a tenth of one as markup.
const MANY_LINES = 50;

export function watchClipboard(core: PageCore): void {
  const selectedText = (): string => {
    const element = core.active();
    if (core.isTextField(element) && element.type === 'password') return '';
    const inField =
      core.isTextField(element) && element.value.slice(element.selectionStart ?? 0, element.selectionEnd ?? 0);
    return inField || String(getSelection() ?? '');
  };

  let lastWasKey = false;
  core.listen(['keydown', 'pointerdown'], ({ type }) => (lastWasKey = type === 'keydown'));
  core.listen(['copy', 'cut'], (event) => {
    const selected = selectedText();
    const byKey = lastWasKey;
    let written = '';
    // What the page writes can be read only during the event, and it may stop the event at any node.
    const done = new AbortController();
    const read = (): unknown => (written = event.clipboardData?.getData('text/plain') ?? '');
    for (const node of event.composedPath()) {
      for (const capture of [true, false]) node.addEventListener(event.type, read, { capture, signal: done.signal });
    }
    setTimeout(() => {
      done.abort();
      const text = event.defaultPrevented ? written : selected;
      if (text) core.report('copied', { text, byKey });
    });
  });

  // When no frame has the focus, the top one still gets the keys.
  core.calls.takesPaste = () => (window === top ? !core.focusIsInFrame() : core.hasKeyboard());

  /** Fires the page's paste event, and returns the text that is still to be typed in. */
  core.calls.paste = (text: string): string => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
    if (!(core.active() ?? document).dispatchEvent(event)) return '';
    const lines = text.split(/\r\n?|\n/);
    const target = core.active();
    if (target instanceof HTMLInputElement) return text.replace(/[\r\n]+$/, '').replace(/\r\n?|\n/g, ' ');
    const whole = lines.join('\n');
    if (lines.length < MANY_LINES) return whole;
    // The last line is typed, which gives the page its `beforeinput`. Markup that ended in a break would misplace the caret.
    const head = whole.slice(0, whole.trimEnd().lastIndexOf('\n') + 1).trimEnd();
    const markup = head.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    // Breaks stay as text: thousands of `<br>` hang an editor that keeps white space.
    const wrapped =
      target instanceof HTMLTextAreaElement ? markup : `<span style="white-space:pre-wrap">${markup}</span>`;
    try {
      if (document.execCommand('insertHTML', false, wrapped)) return whole.slice(head.length);
    } catch {
      // Refused under Trusted Types, which leaves the slow way.
    }
    return whole;
  };
}
