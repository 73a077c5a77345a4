/** The bits of `modifiers` in input messages. */
export const Modifier = { Alt: 1, Control: 2, Meta: 4, Shift: 8 } as const;

// prettier-ignore
const NAMED_KEYS = new Map(Object.entries({
  Backspace: 8, Tab: 9, Enter: 13, Shift: 16, Control: 17, Alt: 18, Pause: 19, CapsLock: 20, Escape: 27, ' ': 32,
  PageUp: 33, PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
  Insert: 45, Delete: 46, Meta: 91, ContextMenu: 93,
}));
// Both characters of each key on a US layout. Their own character codes name other keys: '.' is 46, which is Delete.
const PUNCTUATION_FROM_186 = [';:', '=+', ',<', '-_', '.>', '/?', '`~'];
const PUNCTUATION_FROM_219 = ['[{', '\\|', ']}', '\'"'];
const SHIFTED_DIGITS = [...')!@#$%^&*('];

/** The Windows virtual key code for a DOM `key`, which Chromium needs for editing keys and shortcuts. 0 if none. */
export function virtualKeyCode(key: string): number {
  const named = NAMED_KEYS.get(key);
  if (named) return named;
  if (/^[a-z\d]$/i.test(key)) return key.toUpperCase().charCodeAt(0);
  if (/^F([1-9]|1\d|2[0-4])$/.test(key)) return 111 + Number(key.slice(1));
  if (key.length !== 1) return 0;
  const codeIn = (keys: string[], first: number): number => {
    const index = keys.findIndex((characters) => characters.includes(key));
    return index < 0 ? 0 : first + index;
  };
  return codeIn(SHIFTED_DIGITS, 48) || codeIn(PUNCTUATION_FROM_186, 186) || codeIn(PUNCTUATION_FROM_219, 219);
}
