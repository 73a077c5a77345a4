import { describe, expect, test } from 'vitest';
import { animate, imageOf, quietPeriod } from '../support/fixtures.ts';
import {
  ack,
  expected,
  firstQuantiser,
  isRising,
  join,
  page,
  QUANTISER_AT_QUALITY,
  recent,
  server,
  show,
} from '../support/rigs/conformance.ts';

export function describeFrames() {
  describe('frames', () => {
    test('are JPEG at quality 80, with metadata', async () => {
      const frame = (await join()).last('frame');
      expect(frame.metadata).toEqual({
        deviceWidth: 1280,
        deviceHeight: 720,
        pageScaleFactor: 1,
        offsetTop: 0,
        scrollOffsetX: 0,
        scrollOffsetY: 0,
        timestamp: recent,
      });
      const { format, width, height } = await imageOf(frame).metadata();
      expect([format, width, firstQuantiser(frame)]).toEqual(['jpeg', 1280, QUANTISER_AT_QUALITY[80]]);
      expect(height === frame.metadata.deviceHeight).toBe(expected.imageHasTheHeightInItsMetadata);
    });

    test('carry the scroll offset', async () => {
      const viewer = await join();
      await page.evaluate(() => {
        document.body.style.cssText += 'width: 5000px; height: 5000px';
        scrollTo(30, 400);
      });
      await animate(page);
      await viewer.waitFor('frame', ({ metadata }) => metadata.scrollOffsetX === 30 && metadata.scrollOffsetY === 400);
    });

    test('have a rising seq', async () => {
      const viewer = await join();
      await animate(page);
      await expect.poll(() => viewer.all('frame').length).toBeGreaterThan(10);
      expect(viewer.all('frame').map(({ seq }) => seq)).toSatisfy(isRising);
    });

    test('are stamped when captured, not when sent', async () => {
      const [witness, viewer] = [await join(), await join('?pacing=ack')];
      await show('red', witness);
      await quietPeriod();
      const releasedAt = Date.now();
      ack(viewer);
      expect((await viewer.next('frame')).metadata.timestamp).toBeLessThan(releasedAt);
    });

    test('turn to PNG and back where there is a screencast command', async () => {
      const viewer = await join();
      const { success } = await server.cli('screencast', 'start', '--format', 'png');
      expect(success).toBe(expected.hasScreencastCommand);
      await animate(page);
      await viewer.next(
        'frame',
        async (frame) => (await imageOf(frame).metadata()).format === (success ? 'png' : 'jpeg'),
      );
      await server.cli('screencast', 'stop');
      await viewer.next('frame', async (frame) => (await imageOf(frame).metadata()).format === 'jpeg');
    });
  });
}
