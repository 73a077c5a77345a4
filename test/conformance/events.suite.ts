import { describe, expect, test } from 'vitest';
import { paint } from '../support/fixtures.ts';
import { expected, join, page, recent, server, site } from '../support/rigs/conformance.ts';

export function describeEvents() {
  describe('events', () => {
    test('report navigation, the History API and fragments, but not a subframe', async () => {
      const viewer = await join();
      await page.goto(`${site.url}/red`);
      await page.evaluate(async () => {
        const frame = Object.assign(document.createElement('iframe'), { src: '/blue' });
        await new Promise((resolve) => (document.body.appendChild(frame).onload = resolve));
        history.pushState(null, '', '/pushed');
        location.hash = 'part';
      });
      expect(await viewer.waitFor('url', ({ url }) => url.endsWith('#part'))).toEqual({
        type: 'url',
        url: `${site.url}/pushed#part`,
        timestamp: recent,
      });
      const paths = viewer.all('url').map(({ url }) => url.slice(site.url.length));
      expect(paths.slice(paths.indexOf('/red'))).toEqual(['/red', '/pushed', '/pushed#part']);
    });

    test('report console lines and uncaught exceptions', async () => {
      const viewer = await join();
      await page.addScriptTag({
        content: 'console.warn("careful", 7);\nsetTimeout(() => { throw new Error("boom") })',
      });
      expect(await viewer.waitFor('console', ({ text }) => text === 'careful 7')).toMatchObject({
        level: 'warning',
        timestamp: recent,
      });
      expect(await viewer.waitFor('page_error')).toMatchObject({
        text: expect.stringContaining('boom'),
        line: 1,
        column: expect.any(Number),
        timestamp: recent,
      });
    });

    test('keep their order and keep flowing while a frame waits for its ack', async () => {
      const viewer = await join('?pacing=ack');
      const lines = Array.from({ length: 20 }, (_, index) => `line ${index}`);
      await paint(page, 'red');
      await page.evaluate((all) => all.forEach((line) => console.log(line)), lines);
      await viewer.waitFor('console', ({ text }) => text === lines.at(-1));
      // agent-browser repeats a line now and then, so repeats are tested with our daemon alone.
      expect([...new Set(viewer.all('console').map(({ text }) => text))]).toEqual(lines);
      expect(viewer.all('frame')).toHaveLength(1);
    });

    test('include commands and their results as listed', async () => {
      const viewer = await join();
      await server.cli('open', `${site.url}/red`);
      await page.evaluate(() => console.log('after'));
      await viewer.waitFor('console', ({ text }) => text === 'after');
      for (const type of ['command', 'result']) expect(viewer.all(type).length > 0).toBe(expected.commandsAreBroadcast);
    });
  });
}
