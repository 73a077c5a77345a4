import { describe, expect, onTestFinished, test } from 'vitest';
import { animate, imageOf, shownTo, takePort, upgradeStatus } from '../support/fixtures.ts';
import { expected, join, page, server, show } from '../support/rigs/conformance.ts';

export function describeCommands() {
  describe('commands', () => {
    test('stream status gives the state and the port', async () => {
      await join();
      const { data, ...envelope } = await server.cli('stream', 'status');
      expect(envelope).toEqual({ success: true, error: null, exitCode: 0 });
      expect(data).toMatchObject({ enabled: true, port: server.port, connected: true, screencasting: true });
      expect(data.clients).toBe(expected.clientsInStatusWithOneViewer);
    });

    test('stream disable and enable leave the page and the seq as they were', async () => {
      const failure = { success: false, data: null, error: expect.any(String), exitCode: 1 };
      const viewer = await join();
      await show('red', viewer);
      expect(await server.cli('stream', 'enable')).toMatchObject(failure);
      expect(await server.cli('stream', 'disable')).toMatchObject({
        success: true,
        data: { disabled: true },
        exitCode: 0,
      });
      await viewer.closed;
      expect(await upgradeStatus(server.url)).toBe('ECONNREFUSED');
      expect((await server.cli('stream', 'status')).data).toMatchObject({ enabled: false, port: null });
      expect(await server.cli('stream', 'disable')).toMatchObject(failure);

      const taken = await takePort();
      onTestFinished(taken.release);
      expect(await server.cli('stream', 'enable', '--port', taken.port)).toMatchObject(failure);
      expect((await server.cli('stream', 'enable', '--port', server.port)).data).toMatchObject({
        enabled: true,
        port: server.port,
      });
      const later = await join();
      expect(await shownTo(later)).toBe('red');
      await show('blue', later);
      expect(later.last('frame').seq).toBeGreaterThan(viewer.last('frame').seq);
    });

    test('set viewport resizes the status and the frames', async () => {
      const viewer = await join();
      await server.cli('set', 'viewport', 800, 600);
      await viewer.waitFor('status', (status) => status.viewportWidth === 800 && status.viewportHeight === 600);
      await animate(page);
      await viewer.waitFor('frame', async (frame) => {
        const { width, height } = await imageOf(frame).metadata();
        return width === 800 && height === 600 && frame.metadata.deviceWidth === 800;
      });
    });

    test('close ends the socket as listed', async () => {
      const viewer = await join();
      await server.cli('close');
      const { code, reason } = await viewer.closed;
      expect(![1005, 1006].includes(code) && reason !== '').toBe(expected.closeHasCodeAndReason);
    });
  });
}
