import type { Tab } from '../tabs/tab.js';

/** Full screen and pointer lock, which only the browser's own window would let a person out of. */
export function watchScreenModes(tab: Tab): void {
  const { worlds, presence } = tab;
  worlds.onReport('full-screen', () => presence.active && tab.questions.tell('full-screen'));
  worlds.onReport('escape', () => presence.active && worlds.top?.call('leaveFullScreen'));
  worlds.onReport('pointer-lock', async (world) => {
    if (!presence.active) return;
    // Viewers send positions and not movements, and a locked page would get every click in one place.
    await world.call('releasePointer');
    tab.questions.tell('pointer-lock-unavailable');
  });
}
