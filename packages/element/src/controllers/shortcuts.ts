import { Modifier } from '@browser-stream/protocol';
import type { FindController } from './find.js';
import { find, isInteractive, type Host } from './host.js';

const IS_MAC = /Mac|iPhone|iPad/.test(globalThis.navigator?.platform ?? '');

/** Control and Cmd are both `Mod`. A key's code stands in for its letter on a layout that is not Latin. */
function chordOf({ key, code, ctrlKey, metaKey, altKey }: KeyboardEvent): string {
  const name = key.length === 1 && key > '\x7f' ? code.replace('Key', '') : key;
  return `${ctrlKey || metaKey ? 'Mod+' : ''}${altKey ? 'Alt+' : ''}${name.length === 1 ? name.toLowerCase() : name}`;
}

/** The shortcuts that belong to a browser and not to its page. */
export class ShortcutsController {
  constructor(
    private readonly host: Host,
    private readonly finder: FindController,
  ) {
    host.addEventListener('keydown', (event) => this.#onKey(event), { capture: true });
  }

  #onKey(event: KeyboardEvent): void {
    if (!isInteractive(this.host) || event.isComposing || !this.#run(chordOf(event), event.shiftKey)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** Returns whether the chord was one of ours. */
  #run(chord: string, shifted: boolean): boolean {
    const client = this.host.client!;
    const go = (action: 'back' | 'forward' | 'reload'): boolean => client.send({ type: 'history', action });
    const zoom = (step: -1 | 0 | 1): boolean => client.send({ type: 'zoom', step });
    switch (chord) {
      case 'F5':
      case 'Mod+r':
        return go('reload');
      case IS_MAC ? 'Mod+[' : 'Alt+ArrowLeft':
        return go('back');
      case IS_MAC ? 'Mod+]' : 'Alt+ArrowRight':
        return go('forward');
      case 'Mod+l': {
        const address = find(this.host, '.address input');
        address?.focus();
        return Boolean(address);
      }
      case 'Mod+f':
        return !shifted && client.supports('tools.1') && this.#toggleFind();
      case 'F3':
      case 'Mod+g':
        if (this.finder.isOpen) this.finder.search(shifted ? -1 : 1);
        return this.finder.isOpen;
      case 'Mod++':
      case 'Mod+=':
        return zoom(1);
      case 'Mod+-':
        return zoom(-1);
      case 'Mod+0':
        return zoom(0);
      default:
        return false;
    }
  }

  /** A page may have a search of its own. Pressed in our bar, the shortcut goes to the page. */
  #toggleFind(): true {
    if (!find(this.host, '.find:focus-within')) return (this.finder.open(), true);
    this.finder.close();
    const client = this.host.client!;
    const modifiers = client.latest.hello?.mac ? Modifier.Meta : Modifier.Control;
    for (const eventType of ['rawKeyDown', 'keyUp'] as const)
      client.send({ type: 'input_keyboard', eventType, key: 'f', code: 'KeyF', modifiers });
    return true;
  }
}
