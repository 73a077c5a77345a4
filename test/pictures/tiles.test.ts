import { streamPage } from '@browser-stream/daemon';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { imageOf, watch } from '../support/fixtures.ts';
import { ANIMATION, expectMotion, showsExactly } from '../support/pictures.ts';
import { startRelay } from '../support/relay.ts';
import { startViewerBrowser } from '../support/viewer.ts';

const WORDS = Array.from({ length: 9000 }, (_, index) => (Math.imul(index, 2654435761) >>> 9).toString(36)).join(' ');
const TEXT = `<body style="margin:0;font:15px serif"><header style="position:sticky;top:0;background:#cde;padding:9px">Sticky</header>
  <aside style="position:fixed;right:20px;top:50px;width:300px;height:400px;overflow:auto;background:#ffe"><p style="width:700px">${WORDS}</aside>
  <p style="width:900px">${WORDS}`;

let viewers, remote, stream, relay, viewer;
beforeAll(async () => (viewers = await startViewerBrowser({ ignoreDefaultArgs: ['--hide-scrollbars'] })));
afterAll(() => viewers.close());
afterEach(async () => {
  await Promise.all([viewer.close(), stream.close(), relay.close()]);
  await remote.close();
});

async function start(html, link = {}, { query = '', ...options } = {}, streamOptions = {}) {
  remote = await viewers.browser.newPage({ viewport: { width: 1280, height: 720 } });
  await remote.setContent(html);
  stream = await streamPage(remote, streamOptions);
  relay = await startRelay(Number(new URL(stream.url).port), link);
  viewer = await viewers.open(relay.url + query, options);
  await viewer.page.evaluate(
    "var seen = []; stream.addEventListener('stream-frame', ({ detail }) => seen.push(detail.encoding))",
  );
}
const frame = () => viewer.page.evaluate('stream.client.frame');
const isExact = () => showsExactly(viewer, remote);

it('equals a screenshot after erratic scrolling and a cut connection', async () => {
  await start(TEXT, { roundTripMs: 30, mbps: 20 });
  for (const [index, distance] of [37, 400, -13, 1, 950, -600, 71, 3, -222, 140, 19, 333].entries()) {
    await viewer.page.mouse.move(index % 3 ? 400 : 1100, 300);
    await viewer.page.mouse.wheel(index % 6 ? 0 : distance, distance);
    if (index === 5) await expect.poll(isExact).toBe(true);
    if (index === 6) relay.cut();
    if (index === 8) await viewer.page.waitForFunction("stream.state === 'live'");
  }
  await expect.poll(isExact).toBe(true);
  expect((await frame()).metadata.scrollOffsetY).toBeGreaterThan(0);
  expect(new Set(await viewer.page.evaluate('seen'))).toEqual(new Set(['tiles']));
});

it('sends a scroll in a fraction of the bytes that a base viewer beside it gets as JPEG', async () => {
  await start(TEXT);
  const base = await watch(stream.url);
  await base.waitFor('frame');
  const before = relay.bytesDown;
  await remote.evaluate('scrollTo(0, 30)');
  const scrolled = await base.waitFor('frame', ({ metadata }) => metadata.scrollOffsetY === 30);
  await viewer.page.waitForFunction('stream.client.frame.metadata.scrollOffsetY === 30');
  expect(await imageOf(scrolled).metadata()).toMatchObject({ format: 'jpeg', width: 1280 });
  expect(relay.bytesDown - before).toBeLessThan(scrolled.data.length / 15);
});

it('gets a whole picture again after a failed decode', async () => {
  await start(TEXT);
  await viewer.page.evaluate(() => {
    const decode = createImageBitmap;
    window.createImageBitmap = () => ((window.createImageBitmap = decode), Promise.reject(new Error('corrupt')));
    addEventListener('stream-error', ({ detail }) => (window.failure = detail.code));
  });
  await remote.evaluate('scrollTo(0, 50)');
  await viewer.page.waitForFunction("window.failure === 'render'");
  await expect.poll(isExact).toBe(true);
});

it("gives a thumbnail a thumbnail's pixels, and all of them once it grows", async () => {
  await start(TEXT, {}, { style: 'width:320px' });
  expect((await frame()).width).toBe(320);
  await viewer.page.evaluate("stream.style.width = '1280px'");
  await expect.poll(isExact).toBe(true);
});

it('keeps tiles within the width cap', async () => {
  await start(TEXT, {}, {}, { maxWidth: 640 });
  await expect.poll(frame).toMatchObject({ width: 640, height: 360, encoding: 'tiles', exact: true });
});

it('goes on for one viewer while another has stalled, and is exact again after motion', async () => {
  // On a busy machine even loopback can seem narrow enough for video.
  await start(ANIMATION, {}, { query: '?ext=window.1,tiles.1' });
  const stalled = await watch(`${stream.url}?pacing=ack&ext=tiles.1`);
  await stalled.waitFor('binary');
  await remote.evaluate('moving = true');
  await expectMotion(viewer.page, remote, 'tiles', 30);
  await remote.evaluate('moving = false');
  await expect.poll(isExact).toBe(true);
  expect(stalled.all('binary')).toHaveLength(1);
});
