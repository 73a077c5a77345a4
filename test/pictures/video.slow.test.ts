import { StreamClient } from '@browser-stream/client';
import { findBrowser, startDaemon } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { freePort } from '../support/fixtures.ts';
import { ANIMATION, expectMotion, showsExactly } from '../support/pictures.ts';
import { startRelay } from '../support/relay.ts';
import { startSite } from '../support/site.ts';
import { startViewerBrowser } from '../support/viewer.ts';

const SLOW = { roundTripMs: 40, mbps: 2 };
const viewport = { width: 640, height: 360 };
const SWATCH = [200, 60, 30];
const PAGE = `${ANIMATION}<div style="position:fixed;left:0;top:300px;width:60px;height:60px;background:rgb(${SWATCH})"></div>`;
const TEXT = `<p style="font:15px serif">${Array.from({ length: 30_000 }, (_, index) => (index * 7919).toString(36)).join(' ')}`;

let viewers, site;
beforeAll(async () => {
  viewers = await startViewerBrowser({ args: ['--host-resolver-rules=MAP insecure.test 127.0.0.1'] });
  site = await startSite({ '/': PAGE, '/text': TEXT });
});
afterAll(() => Promise.all([viewers.close(), site.close()]));

async function watch(daemon, remote, { link = SLOW, ...options } = {}) {
  const relay = await startRelay(Number(new URL(daemon.url).port), link);
  const viewer = await viewers.open(`${relay.url}?token=${await daemon.createToken({ role: 'control' })}`, {
    style: 'width:640px',
    viewport,
    ...options,
  });
  onTestFinished(() => (relay.close(), viewer.close()));
  await viewer.page.evaluate(`var seen = [], failures = 0;
    stream.addEventListener('stream-frame', ({ detail }) => seen.push(detail.encoding));
    stream.addEventListener('stream-error', () => failures++)`);
  const plays = (encoding) => expectMotion(viewer.page, remote, encoding);
  const swatchError = () =>
    viewer.canvas.evaluate(
      (canvas, rgb) =>
        Math.max(
          ...rgb.map((value, channel) =>
            Math.abs(value - canvas.getContext('2d').getImageData(20, 340, 1, 1).data[channel]),
          ),
        ),
      SWATCH,
    );
  return { ...viewer, plays, swatchError, read: (expression) => viewer.page.evaluate(expression) };
}

describe('in a launched browser', () => {
  let daemon, agent, remote;
  beforeAll(async () => {
    daemon = await startDaemon({ url: site.url, viewport });
    agent = await chromium.connectOverCDP(daemon.cdpUrl(), { noDefaults: true });
    [remote] = agent.contexts()[0].pages();
  });
  afterAll(() => agent.close().then(daemon.close));
  const move = (moving) => remote.evaluate(`moving = ${moving}`);
  afterEach(() => move(false));

  it('goes to video on a slow link, unseen by the agent, and back to exact tiles at rest', async () => {
    const viewer = await watch(daemon, remote);
    await move(true);
    await viewer.plays('video');
    await expect.poll(viewer.swatchError).toBeLessThan(8);
    expect([
      agent.contexts().flatMap((context) => context.pages()).length,
      await viewer.read('stream.client.tabs.length'),
    ]).toEqual([1, 1]);
    expect(await viewer.read('[stream.client.stats.videoUnavailable, failures]')).toEqual([undefined, 0]);
    await move(false);
    await expect.poll(() => showsExactly(viewer, remote)).toBe(true);
  });

  it('gives a late joiner a key frame, and another after a decode error', async () => {
    await move(true);
    await (await watch(daemon, remote)).plays('video');
    const late = await watch(daemon, remote);
    await late.plays('video');
    await late.page.evaluate(() => {
      const { decode } = VideoDecoder.prototype;
      VideoDecoder.prototype.decode = () => {
        VideoDecoder.prototype.decode = decode;
        throw new Error('corrupt');
      };
    });
    await late.page.waitForFunction('failures === 1');
    await late.plays('video');
    await expect.poll(late.swatchError).toBeLessThan(8);
    expect(await late.read('failures')).toBe(1);
  });

  it('is captured by the browser itself, and one encoder serves more viewers than there are encoders', async () => {
    await move(true);
    const relay = await startRelay(Number(new URL(daemon.url).port), SLOW);
    onTestFinished(relay.close);
    const watchers = Array.from({ length: 6 }, (_, index) => {
      const seen = [];
      const renderer = {
        accepts: ['tiles', 'video'],
        heedsMatrix: index > 0,
        render: (update) => void seen.push(update),
      };
      const client = new StreamClient(relay.url, { WebSocket, renderer });
      onTestFinished(() => client.close());
      return seen;
    });
    const kindOf = (seen) =>
      seen.slice(-10).every(({ kind }) => kind === 'video') &&
      seen.length > 10 &&
      (seen.at(-1).matrix ? 'captured' : 'from images');
    await expect.poll(() => watchers.map(kindOf)).toEqual(['from images', ...Array(5).fill('captured')]);
  });

  it('falls back to images, and says so, on an insecure origin', async () => {
    await move(true);
    const viewer = await watch(daemon, remote, { host: 'insecure.test' });
    await viewer.plays('tiles');
    expect(await viewer.read('stream.client.stats.videoUnavailable')).toBe('This viewer cannot decode video.');
  });

  it('falls back to images when the decoder keeps failing', async () => {
    await move(true);
    const viewer = await watch(daemon, remote);
    await viewer.read("VideoDecoder.prototype.decode = () => { throw new Error('broken') }; 0");
    await viewer.page.waitForFunction('stream.client.stats.videoUnavailable');
    await viewer.plays('tiles');
    expect(await viewer.read('failures')).toBe(3);
  });

  it('keeps scrolling text on tiles', async () => {
    await remote.goto(`${site.url}/text`);
    const viewer = await watch(daemon, remote);
    await remote.evaluate(
      'requestAnimationFrame(function step() { scrollBy(0, 3); if (scrollY < 360) requestAnimationFrame(step) })',
    );
    await viewer.page.waitForFunction('stream.client.frame.metadata.scrollOffsetY >= 360');
    expect(new Set(await viewer.read('seen'))).toEqual(new Set(['tiles']));
  });
});

it('plays video from an attached browser, and falls back to images when its encoder dies', async () => {
  const port = await freePort();
  const owner = await chromium.launch({ executablePath: findBrowser(), args: [`--remote-debugging-port=${port}`] });
  onTestFinished(() => owner.close());
  const remote = await owner.newPage({ viewport });
  await remote.goto(site.url);
  const daemon = await startDaemon({ cdp: port });
  onTestFinished(() => daemon.close());
  const viewer = await watch(daemon, remote);
  await remote.evaluate('moving = true');
  await viewer.plays('video');
  expect(owner.contexts().flatMap((context) => context.pages())).toHaveLength(1);

  const cdp = await owner.newBrowserCDPSession();
  const { targetInfos } = await cdp.send('Target.getTargets');
  await cdp.send('Target.closeTarget', {
    targetId: targetInfos.find(({ url }) => url.includes('browser-stream.localhost')).targetId,
  });
  await expect.poll(() => viewer.read('stream.client.stats.videoUnavailable')).toMatch(/^The video encoder failed/);
  await viewer.plays('tiles');
});

it('sends no pictures back to a browser that is far away, and says why there is no video', async () => {
  const port = await freePort();
  const owner = await chromium.launch({ executablePath: findBrowser(), args: [`--remote-debugging-port=${port}`] });
  onTestFinished(() => owner.close());
  const remote = await owner.newPage({ viewport });
  await remote.goto(site.url);
  const far = await startRelay(port, { roundTripMs: 60, mbps: 20 });
  onTestFinished(far.close);
  const daemon = await startDaemon({ cdp: new URL(far.url).port });
  onTestFinished(() => daemon.close());
  const viewer = await watch(daemon, remote, { link: { roundTripMs: 40, mbps: 1 } });
  await remote.evaluate('moving = true');
  await expect.poll(() => viewer.read('stream.client.stats.videoUnavailable')).toMatch(/too far/);
  await viewer.plays('tiles');
  await remote.evaluate('moving = false');
  await expect.poll(() => showsExactly(viewer, remote)).toBe(true);
});
