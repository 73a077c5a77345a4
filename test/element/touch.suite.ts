import { describe, expect, test } from 'vitest';
import { eventsOf } from '../support/fixtures.ts';
import { LONG_PAGE, received, remote, show, touch, viewer } from '../support/rigs/input.ts';

export function describeTouch() {
  describe('touch', () => {
    const fingersAt = async (type) => (await eventsOf(remote, type)).map(({ touches }) => touches.join(' '));

    test('a tap is one click', async () => {
      await show(`<button style="padding: 40px" onclick="events.push({ type: 'click' })">Tap</button>`);
      await touch('touchStart', { id: 0, x: 40, y: 40 });
      await touch('touchEnd');
      await expect.poll(() => eventsOf(remote, 'click')).not.toEqual([]);
      expect(await received('click')).toHaveLength(1);
    });

    test('two fingers move and lift separately', async () => {
      await show('');
      const [first, second, moved] = [
        { id: 0, x: 100, y: 100 },
        { id: 1, x: 300, y: 100 },
        { id: 1, x: 400, y: 200 },
      ];
      await touch('touchStart', first);
      await touch('touchStart', first, second);
      await touch('touchMove', first, moved);
      await touch('touchEnd', first);
      await touch('touchEnd');
      await expect.poll(() => fingersAt('touchend')).toEqual(['400,200', '']);
      expect(await fingersAt('touchstart')).toEqual(['100,100', '100,100 300,100']);
      expect((await fingersAt('touchmove')).at(-1)).toBe('100,100 400,200');
    });

    test('a swipe scrolls the remote page and not the host', async () => {
      await show(LONG_PAGE);
      await touch('touchStart', { id: 0, x: 300, y: 500 });
      // Small steps, since a busy Chromium can scroll a step more or less than the finger went.
      for (let y = 480; y >= 200; y -= 20) await touch('touchMove', { id: 0, x: 300, y });
      await expect.poll(() => remote.evaluate('scrollY')).toBeGreaterThan(200);
      await touch('touchEnd');
      expect(await viewer.page.evaluate('scrollY')).toBe(0);
    });
  });
}
