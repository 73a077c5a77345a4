import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import {
  activeTab,
  animate,
  colouredPage,
  COLOURED_PAGES,
  colourOf,
  connectAgent,
  eventsOf,
  freePort,
  imageOf,
  keepOnly,
  paint,
  quietPeriod,
  shownTo,
  takePort,
  upgradeStatus,
  watch,
} from './fixtures.ts';
import { startServer } from './support/servers.ts';
import { startSite } from './support/site.ts';

const KINDS = ['browser-stream', 'agent-browser@0.41.2'];

/** Every way in which the two servers are known to differ, as [ours, theirs]. Each is asserted on both sides. */
const DIFFERENCES = {
  imageHasTheHeightInItsMetadata: [true, false],
  clientsInStatusWithOneViewer: [1, undefined],
  commandsAreBroadcast: [false, true],
  textAfterLongChar: ['hello!', '!'],
  textAfterBackspaceWithOnlyItsKey: ['a', 'ab'],
  framesWaitAfterAckFarAhead: [true, false],
  closeHasCodeAndReason: [true, false],
  forwardedUpgradeStatus: [403, 101],
  hasScreencastCommand: [true, false],
};

const FIELD = '<textarea style="width: 200px; height: 60px"></textarea>';
const recent = expect.toSatisfy((time) => Math.abs(Date.now() - time) < 120_000, 'epoch milliseconds');
const ack = (viewer, seq = viewer.last('frame').seq) => viewer.send({ type: 'ack', seq });
const mouse = (eventType, x, y, rest) => ({ type: 'input_mouse', eventType, x, y, ...rest });
const key = (eventType, rest) => ({ type: 'input_keyboard', eventType, ...rest });
const touch = (eventType, ...touchPoints) => ({ type: 'input_touch', eventType, touchPoints });
const isRising = (numbers) => numbers.every((number, index) => index === 0 || number > numbers[index - 1]);

/** The first entry of a JPEG's luminance table, which is 16 scaled by the quality as libjpeg does it. */
function firstQuantiser(frame) {
  const bytes = Buffer.from(frame.data, 'base64');
  return bytes[bytes.indexOf(Buffer.from([0xff, 0xdb, 0x00])) + 5];
}
const QUANTISER_AT_QUALITY = { 20: 40, 80: 6, 100: 1 };

let site;
beforeAll(async () => {
  site = await startSite({ ...COLOURED_PAGES, '/': colouredPage('white', FIELD) });
});
afterAll(() => site.close());

describe.each(KINDS)('%s', (kind) => {
  const expected = Object.fromEntries(
    Object.entries(DIFFERENCES).map(([name, sides]) => [name, sides[KINDS.indexOf(kind)]]),
  );

  describe('with default settings', () => {
    let server, agent, page;
    beforeAll(async () => {
      server = await startServer(kind, { url: site.url });
      agent = await connectAgent(await server.cdpUrl());
      page = await keepOnly(agent, site.url);
    });
    beforeEach(async () => {
      await page.goto(site.url);
      // A server may keep its last frame for the next viewer, and that must not be one from the test before.
      const viewer = await watch(server.url);
      await expect.poll(() => shownTo(viewer)).toBe('white');
      await viewer.close();
    });
    afterAll(async () => {
      await agent?.close();
      await server?.close();
    });

    async function join(query = '') {
      const viewer = await watch(server.url + query);
      await viewer.waitFor('frame');
      return viewer;
    }

    /** Paints the page, and resolves once `witness` has seen it, which shows that the server has that frame. */
    async function show(colour, witness) {
      await paint(page, colour);
      await expect.poll(() => shownTo(witness)).toBe(colour);
    }

    /** Resolves once the server has read everything that this viewer sent. */
    async function flush(viewer) {
      const before = (await eventsOf(page, 'keyup')).length;
      viewer.send(key('keyUp', { key: 'F9', code: 'F9' }));
      await expect.poll(() => eventsOf(page, 'keyup')).toHaveLength(before + 1);
    }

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
        expect(await upgradeStatus(server.url, { 'x-forwarded-for': '192.0.2.1' })).toBe(
          expected.forwardedUpgradeStatus,
        );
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
        await viewer.waitFor(
          'frame',
          ({ metadata }) => metadata.scrollOffsetX === 30 && metadata.scrollOffsetY === 400,
        );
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
        for (const type of ['command', 'result'])
          expect(viewer.all(type).length > 0).toBe(expected.commandsAreBroadcast);
      });
    });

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
  });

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
});
