import { beforeEach, describe, expect, test } from 'vitest';
import { LONG_PAGE, moveTo, received, remote, settle, show, textOf, viewer } from '../support/rigs/input.ts';

export function describePointer() {
  describe('pointer', () => {
    beforeEach(() => show(''));

    test('all three buttons are pressed and released', async () => {
      await show('<div style="height: 400px" oncontextmenu="return false"></div>');
      for (const button of ['left', 'middle', 'right']) await viewer.click({ x: 300, y: 200 }, { button });
      const clicks = [0, 1, 2].map((button) => ({ button, x: 300, y: 200 }));
      expect(await received('mousedown')).toMatchObject(clicks);
      expect(await received('mouseup')).toMatchObject(clicks);
    });

    test('a double click selects a word, and a triple click the line', async () => {
      await show('<p>one <span>two</span> three</p><p>four</p>');
      const selected = () => settle().then(() => remote.evaluate('getSelection().toString().trim()'));
      await viewer.click(remote.locator('span'), { clickCount: 2 });
      expect(await selected()).toBe('two');
      await viewer.click(remote.locator('span'), { clickCount: 3 });
      expect(await selected()).toBe('one two three');
    });

    async function drag(from, to) {
      await moveTo(from);
      await viewer.page.mouse.down();
      await moveTo(to, { steps: 5 });
      await viewer.page.mouse.up();
    }

    test('a slider is dragged', async () => {
      await show('<input id="field" type="range" style="width: 400px">');
      await drag(remote.locator('#field'), { x: 500, y: 10 });
      expect(await textOf()).toBe('100');
    });

    test('drag and drop fires drop', async () => {
      await show(`<div id="card" draggable="true" style="height: 100px"
          ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</div>
        <div id="bin" style="height: 300px" ondragenter="return false" ondragover="return false"
          ondrop="this.textContent = event.dataTransfer.getData('text/plain'); return false"></div>`);
      await drag(remote.locator('#card'), remote.locator('#bin'));
      await expect.poll(() => remote.textContent('#bin')).toBe('card');
    });

    test('a hover has no button down', async () => {
      await show('<div style="height: 400px" onmousemove="this.textContent = `${event.x} ${event.buttons}`"></div>');
      await viewer.click({ x: 100, y: 100 });
      await moveTo({ x: 120, y: 100 });
      await expect.poll(() => remote.textContent('main')).toBe('120 0');
    });

    test('a press inside that ends outside is released once', async () => {
      await drag({ x: 1200, y: 100 }, { x: 1350, y: 100 });
      expect(await received('mouseup')).toMatchObject([{ x: 1279, y: 100 }]);
    });

    test('a click after 300 moves is prompt and in order', async () => {
      const [, clientY] = await viewer.locate({ x: 0, y: 50 });
      // From a script, since Playwright waits a frame for each move.
      await viewer.canvas.evaluate((canvas, clientY) => {
        for (let clientX = 1; clientX <= 300; clientX++)
          canvas.dispatchEvent(new PointerEvent('pointermove', { clientX, clientY }));
        for (const type of ['mousedown', 'mouseup'])
          canvas.dispatchEvent(new MouseEvent(type, { clientX: 300, clientY }));
      }, clientY);
      await settle();
      const events = await remote.evaluate(() => window.events.map(({ type, x }) => `${type} ${x}`));
      expect(events.slice(-3)).toEqual(['mousemove 300', 'mousedown 300', 'mouseup 300']);
      expect(events.length).toBeLessThan(10);
    });

    test('a wheel scrolls the remote page and not the host', async () => {
      await show(LONG_PAGE);
      await moveTo({ x: 300, y: 200 });
      await viewer.page.mouse.wheel(0, 200);
      await expect.poll(() => remote.evaluate('scrollY')).toBe(200);
      expect(await viewer.page.evaluate('scrollY')).toBe(0);
    });

    test.each([
      ['three lines', { deltaMode: 1, deltaY: 3 }, 100, 140],
      ['a page', { deltaMode: 2, deltaY: 1 }, 500, 720],
    ])('a wheel that reports %s scrolls about that far', async (_, wheel, least, most) => {
      await show(LONG_PAGE);
      await viewer.canvas.evaluate(
        (canvas, wheel) => canvas.dispatchEvent(new WheelEvent('wheel', { ...wheel, clientX: 300, clientY: 300 })),
        wheel,
      );
      await expect.poll(() => remote.evaluate('scrollY')).toSatisfy((y) => y >= least && y <= most);
    });
  });
}
