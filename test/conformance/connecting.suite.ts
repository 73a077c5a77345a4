import { describe, expect, test } from 'vitest';
import { activeTab, colourOf, upgradeStatus } from '../support/fixtures.ts';
import { expected, flush, join, recent, server, show, site } from '../support/rigs/conformance.ts';

export function describeConnecting() {
  describe('connecting', () => {
    test('sends the status first, then tabs and a frame, unasked', async () => {
      const viewer = await join();
      expect(viewer.messages[0]).toMatchObject({
        type: 'status',
        connected: true,
        engine: 'chrome',
        recording: false,
      });
      expect(await viewer.waitFor('status', (status) => status.screencasting)).toMatchObject({
        viewportWidth: 1280,
        viewportHeight: 720,
      });
      await viewer.waitFor('tabs');
      expect(viewer.last('tabs').timestamp).toEqual(recent);
      expect(activeTab(viewer)).toMatchObject({
        tabId: 't1',
        title: expect.any(String),
        url: `${site.url}/`,
        type: 'page',
      });
      expect(viewer.all('binary')).toEqual([]);
    });

    test('gives a second viewer of a still page a picture', async () => {
      await show('red', await join());
      expect(await colourOf((await join()).all('frame')[0])).toBe('red');
    });

    test('goes on for one viewer when another leaves', async () => {
      const [first, second] = [await join(), await join()];
      await first.close();
      await show('blue', second);
    });

    test.each([
      undefined,
      'http://localhost',
      'https://localhost:3000',
      'http://127.0.0.1:8080',
      'http://[::1]:8080',
      'file://',
    ])('accepts the origin %s', async (origin) => {
      expect(await upgradeStatus(server.url, origin && { origin })).toBe(101);
    });

    test.each(['https://example.com', 'http://localhost.example.com', 'null'])(
      'refuses the origin %s',
      async (origin) => {
        expect(await upgradeStatus(server.url, { origin })).toBe(403);
      },
    );

    test('answers an upgrade that came through a reverse proxy as listed', async () => {
      expect(await upgradeStatus(server.url, { 'x-forwarded-for': '192.0.2.1' })).toBe(expected.forwardedUpgradeStatus);
    });

    test('ignores malformed and unknown messages', async () => {
      const viewer = await join();
      for (const message of [
        '',
        '{',
        'null',
        '[]',
        '7',
        {},
        { type: 7 },
        { type: 'later' },
        { type: 'ack', seq: 'x' },
        { type: 'input_mouse', x: 'x' },
      ])
        viewer.send(message);
      viewer.socket.send(Buffer.from([0, 1, 2]));
      await flush(viewer);
      await show('red', viewer);
    });
  });
}
