import { describe, expect, test } from 'vitest';
import { paint, shownTo, watch } from '../support/fixtures.ts';
import {
  colourOn,
  expectToFollow,
  FOREIGN_HOST,
  openElement,
  remote,
  server,
  stateOf,
  statusOf,
} from '../support/rigs/connection.ts';

/** What the element does on any stream server. The block must have called `useServer(kind)`. */
export function describeConnection(kind) {
  describe('as on any server', () => {
    test('shows the page, and follows it', async () => {
      const page = await openElement(server.url);
      await expect.poll(() => colourOn(page)).toBe('red');
      expect(await stateOf(page)).toBe('live');
      await expectToFollow(page, 'blue');
    });

    test('takes no frames while hidden, and catches up when shown', async () => {
      const page = await openElement(server.url);
      const witness = await watch(server.url);
      await expectToFollow(page, 'red');
      await page.evaluate(async () => {
        window.stream.hidden = true;
        await new Promise((resolve) => new IntersectionObserver(resolve).observe(window.stream));
        await window.stream.updateComplete;
      });
      const cdp = await page.context().newCDPSession(page);
      await cdp.send('Network.enable');
      let pictures = 0;
      cdp.on('Network.webSocketFrameReceived', ({ response: { opcode, payloadData } }) => {
        if (opcode === 2 || payloadData.includes('"type":"frame"')) pictures++;
      });
      for (const colour of ['lime', 'blue', 'white', 'yellow']) {
        await paint(remote, colour);
        await expect.poll(() => shownTo(witness)).toBe(colour);
      }
      // A base server learns of the pause only from the ack that does not come.
      expect(pictures).toBeLessThanOrEqual(1);
      await page.evaluate('stream.hidden = false');
      await expect.poll(() => colourOn(page)).toBe('yellow');
      expect(pictures).toBeGreaterThan(0);
    });

    test('keeps its picture through stream disable, and returns on enable', async () => {
      const page = await openElement(server.url);
      await expectToFollow(page, 'blue');
      await server.cli('stream', 'disable');
      await expect.poll(() => stateOf(page)).toBe('reconnecting');
      expect(await colourOn(page)).toBe('blue');
      await server.cli('stream', 'enable', '--port', server.port);
      await expectToFollow(page, 'lime');
      expect(await stateOf(page)).toBe('live');
    });

    test("names the host page's origin when that is refused", async () => {
      const page = await openElement(server.url, { host: FOREIGN_HOST, wait: false });
      const hint = kind === 'browser-stream' ? 'origin is not allowed' : `origin (${new URL(page.url()).origin})`;
      await expect.poll(() => statusOf(page)).toContain(hint);
    });
  });
}
