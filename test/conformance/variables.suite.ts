import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort, imageOf, quietPeriod, watch } from '../support/fixtures.ts';
import { firstQuantiser, mouse, QUANTISER_AT_QUALITY, site } from '../support/rigs/conformance.ts';
import { startServer } from '../support/servers.ts';

export function describeVariables(kind) {
  describe('with variables', () => {
    async function start(env) {
      const server = await startServer(kind, { url: site.url, env });
      onTestFinished(server.close);
      const viewer = await watch(server.url);
      const frame = await viewer.waitFor('frame');
      return { server, viewer, frame, image: await imageOf(frame).metadata() };
    }

    test('pins the port, sets the quality and caps the width of the image only', async () => {
      const port = await freePort();
      const { server, frame, image } = await start({
        AGENT_BROWSER_STREAM_PORT: String(port),
        AGENT_BROWSER_STREAM_QUALITY: '20',
        AGENT_BROWSER_STREAM_MAX_WIDTH: '640',
      });
      expect([server.port, firstQuantiser(frame), image.width, frame.metadata.deviceWidth]).toEqual([
        port,
        QUANTISER_AT_QUALITY[20],
        640,
        1280,
      ]);
    });

    test('clamps the quality, caps the height and ignores a width that cannot be used', async () => {
      const { frame, image } = await start({
        AGENT_BROWSER_STREAM_QUALITY: '500',
        AGENT_BROWSER_STREAM_MAX_WIDTH: 'wide',
        AGENT_BROWSER_STREAM_MAX_HEIGHT: '180',
      });
      expect([firstQuantiser(frame), image.height, frame.metadata.deviceHeight]).toEqual([
        QUANTISER_AT_QUALITY[100],
        180,
        720,
      ]);
    });

    test('ignores a quality that cannot be used, and is kept from idling by input but not by config or acks', async () => {
      const idleMs = 2500;
      const { viewer, frame } = await start({
        AGENT_BROWSER_STREAM_QUALITY: 'best',
        AGENT_BROWSER_IDLE_TIMEOUT_MS: String(idleMs),
      });
      expect(firstQuantiser(frame)).toBe(QUANTISER_AT_QUALITY[80]);
      let messages = [mouse('mouseMoved', 1, 1)];
      const timer = setInterval(() => messages.forEach(viewer.send), 100);
      onTestFinished(() => clearInterval(timer));
      await quietPeriod(idleMs + 300);
      expect(viewer.socket.readyState).toBe(viewer.socket.OPEN);
      messages = [
        { type: 'config', maxFps: 10 },
        { type: 'ack', seq: frame.seq },
      ];
      await viewer.closed;
    });
  });
}
