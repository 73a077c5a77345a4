import { BrowserReplayElement } from './element.js';

export { BrowserReplayElement };
export type { ReplayMessages } from './messages.js';

declare global {
  interface HTMLElementTagNameMap {
    'browser-replay': BrowserReplayElement;
  }
}

// A page may load the script twice, or beside a bundle that has it too.
if (!customElements.get('browser-replay')) customElements.define('browser-replay', BrowserReplayElement);
