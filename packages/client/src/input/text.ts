import { StreamError } from '../stream-error.js';
import type { Binding } from './binding.js';
import { tapKey } from './keyboard.js';
import { namedKey } from './keystroke.js';

const BASE_MESSAGE_BYTES = 1024 * 1024;

// What a soft keyboard does in place of sending these keys.
const KEY_FOR_EDIT: Record<string, string> = {
  deleteContentBackward: 'Backspace',
  deleteContentForward: 'Delete',
  insertLineBreak: 'Enter',
  insertParagraph: 'Enter',
};

/** Text that does not come key by key: compositions, soft keyboards and pastes. */
export function bindText(binding: Binding, sink: HTMLInputElement): void {
  const { client } = binding;
  const sendText = (action: 'insert' | 'compose' | 'paste', text: string): void => {
    const message = { type: 'input_text', action, text } as const;
    const limit = client.latest.hello?.limits.messageBytes ?? BASE_MESSAGE_BYTES;
    if (new Blob([JSON.stringify(message)]).size > limit) {
      return binding.report(
        new StreamError(
          'clipboard',
          `That text is over the limit of ${Math.round(limit / 1024)} KB. Paste it in parts.`,
        ),
      );
    }
    if (client.supports('text.1')) return binding.send(message);
    if (action === 'compose') return;
    // A base server drops a `char` that is longer than one code point can be.
    for (const character of text.replace(/\r?\n/g, '\r')) {
      binding.send({
        type: 'input_keyboard',
        eventType: 'char',
        key: character === '\r' ? 'Enter' : character,
        code: '',
        text: character,
      });
    }
  };

  binding.listen(sink, 'compositionupdate', ({ data }) => sendText('compose', data));
  binding.listen(sink, 'compositionend', ({ data }) => {
    sendText(data ? 'insert' : 'compose', data);
    sink.value = '';
  });
  binding.listen(sink, 'beforeinput', (event) => {
    if (event.isComposing || /Composition/.test(event.inputType)) return;
    event.preventDefault();
    const { inputType, data } = event;
    if (KEY_FOR_EDIT[inputType]) tapKey(binding, namedKey(KEY_FOR_EDIT[inputType]));
    // One character goes as a key, since forms with a box for each digit listen for keys.
    else if (data?.length === 1 && data >= ' ') tapKey(binding, { ...namedKey(data), code: '', text: data });
    else if (data) sendText('insert', data);
  });
  binding.listen(sink, 'input', (event) => {
    // A password manager fills the value with no `beforeinput`.
    if (!event.inputType && sink.value) sendText('insert', sink.value);
    if (!event.isComposing) sink.value = '';
  });
  binding.listen(sink, 'paste', (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData('text/plain');
    if (text) sendText('paste', text);
  });
  for (const type of [
    'paste',
    'beforeinput',
    'input',
    'compositionstart',
    'compositionupdate',
    'compositionend',
  ] as const) {
    binding.listen(sink, type, (event) => event.stopPropagation());
  }
}
