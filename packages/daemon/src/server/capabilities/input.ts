import type { ClientMessage } from '@browser-stream/protocol';
import type { InputMessage } from '../../browser/input.js';
import type { RemoteBrowser } from '../../browser/remote-browser.js';
import { LIMITS } from '../../limits.js';
import { HeldInput } from '../held-input.js';
import type { Capability } from '../hub.js';
import type { Viewer } from '../viewer.js';

interface Driver {
  held: HeldInput;
  tabId?: string;
  unanswered: number;
  warned: boolean;
}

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
  const release = (viewer: Viewer): void => {
    const driver = drivers.get(viewer);
    driver?.held.takeReleases().forEach((message) => void input.dispatch(message, driver.tabId));
  };
  // What went down in one tab would otherwise come up in the next.
  tabs.on('active', () => {
    for (const viewer of drivers.keys()) release(viewer);
    drivers.clear();
  });

  const forward = async (message: InputMessage, viewer: Viewer): Promise<void> => {
    const driver = drivers.get(viewer) ?? { held: new HeldInput(), tabId: input.target, unanswered: 0, warned: false };
    drivers.set(viewer, driver);
    const isMove = message.eventType === 'mouseMoved' || message.eventType === 'touchMove';
    if (driver.unanswered >= (isMove ? LIMITS.unansweredMoves : LIMITS.unansweredInput)) {
      if (!isMove && !driver.warned)
        viewer.notify('input-dropped', 'The page is not responding, so input is being dropped. Wait, or reload it.');
      driver.warned ||= !isMove;
      return;
    }
    driver.held.note(message);
    driver.unanswered++;
    await input.dispatch(message);
    if (--driver.unanswered === 0) driver.warned = false;
  };
  return {
    release,
    on: { input_mouse: forward, input_keyboard: forward, input_touch: forward },
    leave(viewer) {
      release(viewer);
      drivers.delete(viewer);
    },
  };
}
