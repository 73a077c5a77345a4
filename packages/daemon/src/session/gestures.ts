import type { InputMessage } from '@browser-stream/protocol';
import type { Gesture } from './placement.js';

/** What an input message amounts to. Undefined for a pointer that merely passes over the picture. */
export function gestureOf(message: InputMessage): Gesture | undefined {
  if (message.type === 'input_touch') return message.eventType === 'touchEnd' ? 'click' : 'other';
  if (message.type === 'input_mouse') {
    const { eventType, button = 'none' } = message;
    if (eventType === 'mousePressed' || eventType === 'mouseReleased') return 'click';
    return eventType === 'mouseWheel' || button !== 'none' ? 'other' : undefined;
  }
  const { eventType, text, key = text } = message;
  if (eventType === 'keyUp') return 'other';
  if (key === 'Enter' || key === '\r' || key === '\n') return 'enter';
  if (key === ' ') return 'space';
  return text || [...(key ?? '')].length === 1 ? 'text' : 'other';
}

/** Whether input acts on the page, as against pointing at it or scrolling it. */
export function isDeliberate({ type, eventType }: InputMessage): boolean {
  return type !== 'input_mouse' || eventType === 'mousePressed' || eventType === 'mouseReleased';
}
