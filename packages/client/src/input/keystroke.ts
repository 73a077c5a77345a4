import { Modifier, virtualKeyCode } from '@browser-stream/protocol';

/** A key as the remote page should see it. Every field is set, since agent-browser 0.27 drops an event that lacks one. */
export interface Keystroke {
  key: string;
  code: string;
  text: string;
  windowsVirtualKeyCode: number;
  modifiers: number;
}

const { Alt, Control, Meta, Shift } = Modifier;

export function namedKey(key: string, modifiers = 0): Keystroke {
  return { key, code: key, text: key === 'Enter' ? '\r' : '', windowsVirtualKeyCode: virtualKeyCode(key), modifiers };
}

/** What a Mac's caret chords mean, as the keys that do the same elsewhere. */
const MAC_CHORDS: Record<string, [key: string, modifiers: number][]> = {
  'Cmd+ArrowLeft': [['Home', 0]],
  'Cmd+ArrowRight': [['End', 0]],
  'Cmd+ArrowUp': [['Home', Control]],
  'Cmd+ArrowDown': [['End', Control]],
  'Cmd+Backspace': [
    ['Home', Shift],
    ['Backspace', 0],
  ],
  'Option+ArrowLeft': [['ArrowLeft', Control]],
  'Option+ArrowRight': [['ArrowRight', Control]],
  'Option+Backspace': [['Backspace', Control]],
  'Option+Delete': [['Delete', Control]],
};

/** The keystrokes that a local `keydown` stands for. */
export function translateKey(event: KeyboardEvent, modifiers: number, viewerIsMac: boolean): Keystroke[] {
  const { key, code, altKey, ctrlKey, metaKey } = event;
  const chord = metaKey ? `Cmd+${key}` : viewerIsMac && altKey ? `Option+${key}` : '';
  if (MAC_CHORDS[chord]) return MAC_CHORDS[chord].map(([name, extra]) => namedKey(name, extra | (modifiers & Shift)));
  if (key === 'Meta' && !(modifiers & Meta)) return [{ ...namedKey('Control', modifiers), code: 'ControlLeft' }];

  const printable = [...key].length === 1;
  // Windows reports AltGr as Control with Alt, and a Mac's Option is Alt. Both type a character and are no shortcut.
  const altTypes = altKey && ((viewerIsMac && !ctrlKey) || !/[a-z\d ]/i.test(key));
  if (printable && !metaKey && (altTypes || event.getModifierState('AltGraph'))) modifiers &= Shift;
  const text = modifiers & (Alt | Control | Meta) ? '' : printable ? key : key === 'Enter' ? '\r' : '';
  return [{ key, code, text, modifiers, windowsVirtualKeyCode: event.keyCode || virtualKeyCode(key) }];
}

/** Whether a key is Control or Cmd with a letter. `keyCode` finds it on layouts that are not Latin. */
export function isShortcut(event: KeyboardEvent, letter: string): boolean {
  const matches = event.key.toLowerCase() === letter || event.keyCode === virtualKeyCode(letter);
  return matches && (event.ctrlKey || event.metaKey) && !event.altKey;
}
