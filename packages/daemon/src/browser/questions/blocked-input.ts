import type { InputMessage } from '@browser-stream/protocol';
import { within } from '../../timing/within.js';
import { STEPPING_STONE } from '../tabs/navigation.js';
import type { Tab } from '../tabs/tab.js';

// One click can go astray, as when it closes a popup or comes before the page has been drawn.
const LOST_CLICKS = 2;
const HEARD_LATELY_MS = 1000;
const STEP_WAIT_MS = 5000;

function pressOf(message: InputMessage): { x: number; y: number } | undefined {
  if (message.type === 'input_touch' && message.eventType === 'touchStart') return message.touchPoints[0];
  return message.type === 'input_mouse' && message.eventType === 'mousePressed' ? message : undefined;
}

/** Chromium closes a tab's dialogs only when the tab goes to another site. */
async function leaveAndReturn({ cdp, navigation }: Tab): Promise<void> {
  const { entries, currentIndex } = await cdp.send('Page.getNavigationHistory');
  const left = navigation.nextDocument();
  navigation.expectOwn();
  await cdp.send('Page.navigate', { url: STEPPING_STONE });
  await within(STEP_WAIT_MS, left);
  navigation.expectOwn();
  await cdp.send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex].id });
}

/**
 * The last resort, for a dialog that opened before a person came or that nothing could prevent. No event tells of one,
 * but the page then hears none of their clicks.
 */
export function watchBlockedInput(tab: Tab): void {
  const { worlds, input, prompts } = tab;
  let heardAt = -Infinity;
  let lostClicks = 0;
  worlds.onReport('input', () => {
    heardAt = performance.now();
    lostClicks = 0;
    tab.questions.withdraw('unblock');
  });
  tab.on('navigated', () => (lostClicks = 0));
  input.on('dispatched', async (message) => {
    const point = pressOf(message);
    const since = performance.now() - HEARD_LATELY_MS;
    if (!point || prompts.current || heardAt > since) return;
    // The page's report of the press comes before its answer to this.
    const ownsPoint = await worlds.top?.call('ownsPoint', point.x, point.y);
    if (!ownsPoint || heardAt > since || ++lostClicks < LOST_CLICKS || prompts.current) return;
    if (!tab.questions.hasAudience) return tab.questions.tell('tab-blocked');
    if (await tab.questions.ask('unblock')) await leaveAndReturn(tab);
  });
}
