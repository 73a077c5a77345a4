import type { ClientMessage } from '@browser-stream/protocol';
import type { InputMessage } from '../../browser/input.js';
import type { RemoteBrowser } from '../../browser/remote-browser.js';
import type { Tab } from '../../browser/tab.js';
import { Driver, type Backlog } from '../driver.js';
import type { Capability } from '../hub.js';
import type { Viewer } from '../viewer.js';

export interface InputCapability extends Capability {
  /** Lets go of whatever a viewer has down. */
  release(viewer: Viewer): void;
}

/** Whether a message is a person acting on the page. A pointer that merely passes over the picture is not. */
export function isDeliberate(message: ClientMessage): boolean {
  if (message.type === 'input_mouse')
    return message.eventType === 'mousePressed' || message.eventType === 'mouseReleased';
  return message.type !== 'resize' && message.type !== 'handoff_action';
}

/** Mouse, key and touch input, with a bound on what a page that has stopped answering can pile up. */
export function input({ input, tabs }: RemoteBrowser): InputCapability {
  const drivers = new Map<Viewer, Driver>();
  const backlogs = new WeakMap<Tab, Backlog>();
  const release = (viewer: Viewer): void => drivers.get(viewer)?.release();
  // What went down in one tab would otherwise come up in the next.
  tabs.on('active', () => {
    for (const viewer of drivers.keys()) release(viewer);
    drivers.clear();
  });
  tabs.on('added', (tab) => backlogs.set(tab, { unanswered: 0, drivers: new Set() }));
  // What was meant for a page that hung must not be played to the one that replaces it.
  tabs.on('navigated', (tab, newDocument) => {
    if (newDocument) backlogs.get(tab)?.drivers.forEach((driver) => driver.discard());
  });

  const forward = (message: InputMessage, viewer: Viewer, weight: number): void => {
    const tab = tabs.active;
    if (!tab) return;
    const driver =
      drivers.get(viewer) ??
      new Driver(
        (next) => input.dispatch(next, tab.id),
        backlogs.get(tab)!,
        () =>
          viewer.notify('input-dropped', 'The page is not responding, so input is being dropped. Wait, or reload it.'),
      );
    drivers.set(viewer, driver);
    driver.push(message, weight);
  };
  return {
    release,
    on: {
      input_mouse: forward,
      input_keyboard: forward,
      input_touch: forward,
      input_text: (_message, viewer) => drivers.get(viewer)?.flush(),
    },
    leave(viewer) {
      release(viewer);
      drivers.delete(viewer);
    },
  };
}
