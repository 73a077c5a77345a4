import { Modifier, virtualKeyCode, type ClientMessages } from '@browser-stream/protocol';

type KeyMessage = ClientMessages['input_keyboard'];

export interface KeyEvent {
  type: KeyMessage['eventType'];
  key?: string;
  code?: string;
  text?: string;
  windowsVirtualKeyCode?: number;
  modifiers: number;
  commands?: string[];
  location?: number;
  isKeypad: boolean;
}

const { Alt, Control, Meta, Shift } = Modifier;
const EDITING = new Map(Object.entries({ a: 'selectAll', c: 'copy', x: 'cut', v: 'paste', z: 'undo', y: 'redo' }));
// prettier-ignore
const MOVES_WITH_CONTROL = new Map(Object.entries({
  ArrowLeft: 'moveWordLeft', ArrowRight: 'moveWordRight', Home: 'moveToBeginningOfDocument', End: 'moveToEndOfDocument',
}));
const WORD_DELETIONS = new Map(Object.entries({ Backspace: 'deleteWordBackward', Delete: 'deleteWordForward' }));
const LOCATIONS = new Map<string | undefined, number>(Object.entries({ Left: 1, Right: 2 }));
const PLAIN_MOVES = new Map(Object.entries({ Home: 'moveToBeginningOfLine', End: 'moveToEndOfLine' }));

/**
 * On macOS, editing shortcuts belong to the system's menus, which a synthetic key never reaches, and elsewhere Meta
 * means nothing. In both cases the command has to be named.
 */
function editingCommand(key: string, modifiers: number, browserIsMac: boolean): string | undefined {
  const chord = modifiers & ~Shift;
  const shifted = Boolean(modifiers & Shift);
  if (chord === Meta || (chord === Control && browserIsMac)) {
    const command = EDITING.get(key.toLowerCase());
    if (command) return shifted && command === 'undo' ? 'redo' : command;
  }
  // A Mac's own chords for words have Option where others have Control.
  const isByWord = chord === Control || (chord === Alt && /^(Backspace|Delete|Arrow(Left|Right))$/.test(key));
  if (!browserIsMac || (chord && !isByWord)) return undefined;
  if (isByWord && WORD_DELETIONS.has(key)) return WORD_DELETIONS.get(key);
  const move = (isByWord ? MOVES_WITH_CONTROL : PLAIN_MOVES).get(key);
  return move && shifted ? `${move}AndModifySelection` : move;
}

/** A viewer's key message as CDP wants it, with what a simple client leaves out filled in from `key`. */
export function toKeyEvent(message: KeyMessage, browserIsMac: boolean): KeyEvent {
  const { eventType: type, key = '', code, modifiers = 0 } = message;
  const typed = [...key].length === 1 ? key : undefined;
  const implied = type === 'keyDown' && !(modifiers & (Control | Meta)) && key === 'Enter' ? '\r' : undefined;
  const text = message.text || implied || (type === 'char' ? typed : undefined);
  const command =
    type === 'keyDown' || type === 'rawKeyDown' ? editingCommand(key, modifiers, browserIsMac) : undefined;
  return {
    type,
    key,
    code,
    modifiers,
    text: type === 'keyUp' || command ? undefined : text?.replace(/^\n$/, '\r'),
    windowsVirtualKeyCode: message.windowsVirtualKeyCode || virtualKeyCode(key),
    location: LOCATIONS.get(/^(?:Shift|Control|Alt|Meta)(Left|Right)$/.exec(code ?? '')?.[1]),
    isKeypad: Boolean(code?.startsWith('Numpad')),
    commands: command ? [command] : undefined,
  };
}
