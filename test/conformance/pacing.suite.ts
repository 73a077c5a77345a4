import { describe, expect, test } from 'vitest';
import { animate, colourOf, quietPeriod, shownTo } from '../support/fixtures.ts';
import { ack, expected, flush, join, page, show } from '../support/rigs/conformance.ts';

export function describePacing() {
  describe('ack pacing', () => {
    test('keeps one frame in flight, then sends only the newest', async () => {
      const [witness, viewer] = [await join(), await join('?pacing=ack')];
      for (const colour of ['red', 'lime', 'blue']) await show(colour, witness);
      expect(viewer.all('frame')).toHaveLength(1);
      ack(viewer);
      expect(await colourOf(await viewer.next('frame'))).toBe('blue');
    });

    test('is released by a later seq but not by an older one', async () => {
      const witness = await join();
      await show('lime', witness);
      const viewer = await join('?pacing=ack');
      await show('red', witness);
      const { seq } = viewer.last('frame');
      ack(viewer, seq - 1);
      await flush(viewer);
      await quietPeriod();
      expect(viewer.all('frame')).toHaveLength(1);
      ack(viewer, seq + 1);
      expect(await colourOf(await viewer.next('frame'))).toBe('red');
    });

    test('treats an ack far ahead of the stream as listed', async () => {
      const [witness, viewer] = [await join(), await join('?pacing=ack')];
      ack(viewer, 1e9);
      await flush(viewer);
      for (const colour of ['red', 'lime', 'blue']) await show(colour, witness);
      if (!expected.framesWaitAfterAckFarAhead) await expect.poll(() => shownTo(viewer)).toBe('blue');
      expect(viewer.all('frame').length <= 2).toBe(expected.framesWaitAfterAckFarAhead);
    });

    test('releases a held frame on a switch to push', async () => {
      const [witness, viewer] = [await join(), await join('?pacing=ack')];
      await show('red', witness);
      viewer.send({ type: 'config', pacing: 'push' });
      await expect.poll(() => shownTo(viewer)).toBe('red');
    });

    test('can be turned on by config', async () => {
      const [witness, viewer] = [await join(), await join()];
      viewer.send({ type: 'config', pacing: 'ack' });
      await flush(viewer);
      const before = viewer.all('frame').length;
      for (const colour of ['red', 'lime', 'blue']) await show(colour, witness);
      expect(viewer.all('frame').length - before).toBeLessThanOrEqual(1);
    });
  });

  describe('maxFps', () => {
    /** Waits for `count` frames, and checks that they took at least as long as the cap demands. */
    async function expectCapped(viewer, maxFps, count) {
      const [before, since] = [viewer.all('frame').length, performance.now()];
      await expect.poll(() => viewer.all('frame').length - before).toBeGreaterThanOrEqual(count);
      // One frame may open the period, and another may have been on its way.
      expect(viewer.all('frame').length - before).toBeLessThanOrEqual(
        ((performance.now() - since) / 1000) * maxFps + 2,
      );
    }

    test('limits the rate, and outlasts values that cannot be used', async () => {
      const viewer = await join('?maxFps=5');
      for (const maxFps of [-1, 'fast', null]) viewer.send({ type: 'config', maxFps });
      await flush(viewer);
      await animate(page);
      await expectCapped(viewer, 5, 5);
    });

    test('is set by config, and combines with ack pacing', async () => {
      const viewer = await join('?pacing=ack');
      viewer.send({ type: 'config', maxFps: 5 });
      await flush(viewer);
      viewer.socket.on('message', () => ack(viewer));
      ack(viewer);
      await animate(page);
      await expectCapped(viewer, 5, 5);
    });

    test('never loses the last frame', async () => {
      const [witness, viewer] = [await join(), await join('?maxFps=2')];
      for (const colour of ['red', 'blue']) await show(colour, witness);
      await expect.poll(() => shownTo(viewer)).toBe('blue');
    });

    test.each([0, 500])('is lifted by a config of %i', async (maxFps) => {
      const viewer = await join('?maxFps=1');
      await animate(page);
      viewer.send({ type: 'config', maxFps });
      // More than the old cap would let through before the wait gives up.
      await expect.poll(() => viewer.all('frame').length).toBeGreaterThan(25);
    });
  });
}
