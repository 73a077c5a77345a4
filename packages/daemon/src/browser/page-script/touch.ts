import type { PageCore } from './core.js';

const CONTROLS = 'a[href], button, input, select, textarea, label, summary, canvas, [role=button], [contenteditable]';

/** Reports what the page does with a touch, so that the viewer can use the other gestures to zoom its picture. */
export function watchTouch(core: PageCore): void {
  core.listen(['touchstart'], (event) => {
    if (!core.personIsActing) return;
    const path = event.composedPath().filter((node) => node instanceof Element);
    // Later, when the page's own listeners have had their turn.
    setTimeout(() => {
      const actions = path.flatMap((node) => {
        const { touchAction } = getComputedStyle(node);
        // Many pages limit the whole document only to stop the browser's zoom, and have no use for the gesture.
        const isBlanket = node.matches('html, body') && touchAction !== 'none';
        return isBlanket || touchAction === 'auto' || touchAction === 'manipulation' ? [] : touchAction;
      });
      const { defaultPrevented, touches } = event;
      const isSlider = path[0]?.matches('input[type=range]');
      const drags = defaultPrevented || isSlider || actions.some((action) => !action.includes('pan-x pan-y'));
      core.report('touch-use', {
        fingers: touches.length,
        drags,
        pinches: defaultPrevented || actions.some((action) => !action.includes('pinch-zoom')),
        taps: drags || path.some((node) => node.matches(CONTROLS) || getComputedStyle(node).cursor === 'pointer'),
      });
    });
  });
}
