import type { PageCore } from './core.js';

/** Lets the daemon see whether the page is pinch-zoomed, is full screen or has locked the pointer. */
export function watchView(core: PageCore): void {
  core.calls.viewState = () => ({
    scale: visualViewport?.scale ?? 1,
    isFullScreen: Boolean(document.fullscreenElement),
  });
  core.calls.leaveFullScreen = () => document.fullscreenElement && document.exitFullscreen();
  core.calls.releasePointer = () => document.exitPointerLock();
  /** Whether a click here would land in this document, and not in a frame or a plug-in. */
  core.calls.ownsPoint = (x: number, y: number) =>
    document.contentType === 'text/html' &&
    !/^(i?frame|embed|object|select|)$/.test(document.elementFromPoint(x, y)?.localName ?? '');

  // The browser's window, which would act on this key, never gets input from CDP.
  core.listen(['keydown'], ({ key }) => key === 'Escape' && core.report('escape'));
  core.listen(['fullscreenchange' as never], () => document.fullscreenElement && core.report('full-screen'));
  core.listen(['pointerlockchange' as never], () => document.pointerLockElement && core.report('pointer-lock'));
}
