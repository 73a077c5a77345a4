import type { ClientMessage } from '@browser-stream/protocol';
import { StreamError } from '../stream-error.js';
import type { Binding } from './binding.js';
import type { PasteFiles } from './files.js';
import { tapKey } from './keyboard.js';
import { namedKey } from './keystroke.js';

const BASE_MESSAGE_BYTES = 1024 * 1024;
// The most that listing one file adds to a message.
const FILE_ENTRY_BYTES = 1024;
const NO_FILES = 'Only text can be pasted here.';
const FORMATTING_LOST = 'That was too large to paste with its formatting.';

// What a soft keyboard does in place of sending these keys.
const KEY_FOR_EDIT: Record<string, string> = {
  deleteContentBackward: 'Backspace',
  deleteContentForward: 'Delete',
  insertLineBreak: 'Enter',
  insertParagraph: 'Enter',
};

/** Text that does not come key by key: compositions, soft keyboards and pastes. */
export function bindText(binding: Binding, sink: HTMLInputElement, pasteFiles?: PasteFiles): void {
  const { client } = binding;
  const limit = (): number => client.latest.hello?.limits.messageBytes ?? BASE_MESSAGE_BYTES;
  const fits = (message: ClientMessage, spare = 0): boolean =>
    new Blob([JSON.stringify(message)]).size + spare <= limit();
  const report = (reason: string): void => binding.report(new StreamError('clipboard', reason));
  const sendText = (action: 'insert' | 'compose' | 'paste', text: string): void => {
    const message = { type: 'input_text', action, text } as const;
    if (!fits(message))
      return report(`That text is over the limit of ${Math.round(limit() / 1024)} KB. Paste it in parts.`);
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
    const data = event.clipboardData;
    if (!data) return;
    const [text, html] = ['text/plain', 'text/html'].map((type) => data.getData(type));
    const files = [...data.files];
    const message = { type: 'paste' as const, id: 0, text, html, files: [] };
    const spare = files.length * FILE_ENTRY_BYTES;
    if (client.supports('files.2')) {
      if (html && !fits(message, spare)) {
        message.html = '';
        report(FORMATTING_LOST);
      }
      if (files.length && pasteFiles && fits(message, spare)) return pasteFiles(message, files);
      if (message.html && (text || !files.length)) return binding.send(message);
    }
    if (text) sendText('paste', text);
    else if (files.length) report(NO_FILES);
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
