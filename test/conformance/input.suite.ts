import { describe, expect, test } from 'vitest';
import { animate, eventsOf } from '../support/fixtures.ts';
import { expected, flush, join, key, mouse, page, touch } from '../support/rigs/conformance.ts';

export function describeInput() {
  describe('input', () => {
    test('clicks with a button, a count and modifiers', async () => {
      const viewer = await join();
      for (const type of ['mousePressed', 'mouseReleased'])
        viewer.send(mouse(type, 300, 200, { button: 'left', clickCount: 2, modifiers: 1 | 8 }));
      const click = { x: 300, y: 200, button: 0, detail: 2, held: ['alt', 'shift'] };
      await expect.poll(() => eventsOf(page, 'mouseup')).toMatchObject([click]);
      expect(await eventsOf(page, 'mousedown')).toMatchObject([click]);
    });

    test('turns the wheel', async () => {
      const viewer = await join();
      viewer.send(mouse('mouseWheel', 300, 200, { deltaX: 10, deltaY: 120 }));
      await expect.poll(() => eventsOf(page, 'wheel')).toMatchObject([{ deltaX: 10, deltaY: 120 }]);
    });

    test('never lets a press pass the moves before it', async () => {
      const viewer = await join();
      for (let x = 1; x <= 300; x++) viewer.send(mouse('mouseMoved', x, 200, { button: 'none' }));
      viewer.click(300, 200);
      await expect.poll(() => eventsOf(page, 'mouseup')).toHaveLength(1);
      const events = await page.evaluate(() => window.events);
      const press = events.findIndex(({ type }) => type === 'mousedown');
      expect(events[press - 1]).toMatchObject({ type: 'mousemove', x: 300 });
      expect(events.slice(press).filter(({ x }) => x !== 300)).toEqual([]);
    });

    test('sends each kind of key event', async () => {
      const viewer = await join();
      await page.focus('textarea');
      viewer.send(key('keyDown', { key: 'a', code: 'KeyA', text: 'a', windowsVirtualKeyCode: 65 }));
      viewer.send(key('char', { text: 'é' }));
      viewer.send(key('rawKeyDown', { key: 'F2', code: 'F2', windowsVirtualKeyCode: 113, modifiers: 2 | 4 }));
      viewer.send(key('keyUp', { key: 'a', code: 'KeyA' }));
      await expect.poll(() => eventsOf(page, 'keyup')).toMatchObject([{ key: 'a' }]);
      expect(await eventsOf(page, 'keydown')).toMatchObject([
        { key: 'a', code: 'KeyA', keyCode: 65 },
        { key: 'F2', held: ['ctrl', 'meta'] },
      ]);
      expect(await page.inputValue('textarea')).toBe('aé');
    });

    test('treats a long char as listed', async () => {
      const viewer = await join();
      await page.focus('textarea');
      for (const text of ['hello', '!']) viewer.send(key('char', { text }));
      await flush(viewer);
      expect(await page.inputValue('textarea')).toBe(expected.textAfterLongChar);
    });

    test('treats an editing key with no key code as listed', async () => {
      const viewer = await join();
      await page.fill('textarea', 'ab');
      viewer.send(key('keyDown', { key: 'Backspace' }));
      await flush(viewer);
      expect(await page.inputValue('textarea')).toBe(expected.textAfterBackspaceWithOnlyItsKey);
    });

    test('lifts the touch points that are listed, or all if none are', async () => {
      const viewer = await join();
      const [one, two] = [
        { x: 300, y: 200, id: 1 },
        { x: 400, y: 200, id: 2 },
      ];
      viewer.send(touch('touchStart', one, two));
      viewer.send(touch('touchMove', { ...one, y: 300 }, two));
      viewer.send(touch('touchEnd', two));
      viewer.send(touch('touchEnd'));
      await expect.poll(() => eventsOf(page, 'touchend')).toMatchObject([{ touches: [[300, 300]] }, { touches: [] }]);
      viewer.send(touch('touchStart', one));
      viewer.send(touch('touchCancel'));
      await expect.poll(() => eventsOf(page, 'touchcancel')).toHaveLength(1);
    });

    test('arrives from a viewer that has stopped reading and acking', async () => {
      const viewer = await join('?pacing=ack');
      viewer.socket.pause();
      await animate(page);
      viewer.click(300, 200);
      await expect.poll(() => eventsOf(page, 'mouseup')).toHaveLength(1);
    });
  });
}
