import type { PageCore } from './core.js';

/** Lets the daemon see whether the page is pinch-zoomed or full screen. */
export function watchView(core: PageCore): void {
  core.calls.viewState = () => ({
    scale: visualViewport?.scale ?? 1,
    isFullScreen: Boolean(document.fullscreenElement),
  });
  core.calls.leaveFullScreen = () => document.fullscreenElement && document.exitFullscreen();
}
