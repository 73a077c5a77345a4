import type { Binding } from './binding.js';
import type { Point } from './geometry.js';

/** Fingers go to the page as touches, and its browser makes the scrolls, pinches and taps of them. */
export function bindTouch(binding: Binding, onLift: () => void): void {
  const { canvas } = binding;
  const fingers = new Map<number, Point & { id: number }>();
  const all = (): (Point & { id: number })[] => [...fingers.values()].map((finger) => ({ ...finger }));
  const cancel = (): void => {
    if (fingers.size) binding.send({ type: 'input_touch', eventType: 'touchCancel', touchPoints: [] });
    fingers.clear();
  };

  binding.listen(canvas, 'pointerdown', (event) => {
    const at = event.pointerType === 'touch' ? binding.locate(event) : undefined;
    if (!at?.inside) return;
    // Stops the mouse events that the local browser would make of a tap.
    event.preventDefault();
    let id = 0;
    while (all().some((finger) => finger.id === id)) id++;
    fingers.set(event.pointerId, { id, x: at.x, y: at.y });
    binding.send({
      type: 'input_touch',
      eventType: 'touchStart',
      touchPoints: all(),
      modifiers: binding.modifiers(event),
    });
  });
  binding.listen(canvas, 'pointermove', (event) => {
    const finger = fingers.get(event.pointerId);
    const at = finger && binding.locate(event);
    if (!at) return;
    Object.assign(finger, { x: at.x, y: at.y });
    binding.sendMove({
      type: 'input_touch',
      eventType: 'touchMove',
      touchPoints: all(),
      modifiers: binding.modifiers(event),
    });
  });
  binding.listen(canvas, 'pointerup', (event) => {
    const finger = fingers.get(event.pointerId);
    if (!finger) return;
    fingers.delete(event.pointerId);
    // The listed points are the ones lifted, and an empty list lifts them all.
    binding.send({
      type: 'input_touch',
      eventType: 'touchEnd',
      touchPoints: fingers.size ? [finger] : [],
      modifiers: binding.modifiers(event),
    });
    onLift();
  });
  // A tap's default action would move the focus to the canvas.
  binding.listen(canvas, 'touchend', (event) => event.cancelable && event.preventDefault());
  binding.listen(canvas, 'pointercancel', cancel);
  binding.onRelease(cancel);
}
