import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import sharp from 'sharp';
import { expect, onTestFinished } from 'vitest';
import { connectViewer } from './raw-viewer.ts';

const COLOURS = {
  red: [255, 0, 0],
  lime: [0, 255, 0],
  blue: [0, 0, 255],
  yellow: [255, 255, 0],
  white: [255, 255, 255],
};

/** A still page of one colour, titled after it, that keeps the input it gets in `events`. */
export const colouredPage = (colour, body = '') => `<!doctype html>
  <html style="background: ${colour}; touch-action: none"><title>${colour}</title>
  <body style="margin: 0; caret-color: transparent">${body}
  <script>
    window.events = [];
    const types = 'mousemove mousedown mouseup wheel keydown keyup touchstart touchmove touchend touchcancel';
    for (const type of types.split(' ')) {
      addEventListener(type, (event) => {
        const { clientX: x, clientY: y, button, detail, deltaX, deltaY, key, code, keyCode } = event;
        const held = ['alt', 'ctrl', 'meta', 'shift'].filter((name) => event[name + 'Key']);
        const touches = event.touches && [...event.touches].map((touch) => [touch.clientX, touch.clientY]);
        events.push({ type, x, y, button, detail, deltaX, deltaY, key, code, keyCode, held, touches });
      });
    }
  </script>`;

/** Routes `/red`, `/lime`, `/blue` and so on. */
export const COLOURED_PAGES = Object.fromEntries(Object.keys(COLOURS).map((name) => [`/${name}`, colouredPage(name)]));

export const paint = (page, colour) =>
  page.evaluate((value) => void (document.documentElement.style.background = value), colour);

export const eventsOf = (page, type) =>
  page.evaluate((type) => window.events.filter((event) => event.type === type), type);

/** Changes a corner of the page on every animation frame, until it navigates. */
export const animate = (page) =>
  page.evaluate(() => {
    const box = document.body.appendChild(document.createElement('div'));
    const step = (time) => {
      box.textContent = time;
      requestAnimationFrame(step);
    };
    step(0);
  });

export const imageOf = (frame) => sharp(Buffer.from(frame.data, 'base64'));

/** The name of the colour in the middle of a frame. */
export async function colourOf(frame) {
  const { data, info } = await imageOf(frame).raw().toBuffer({ resolveWithObject: true });
  const middle = ((info.height >> 1) * info.width + (info.width >> 1)) * info.channels;
  const isNear = (rgb) => rgb.every((value, channel) => Math.abs(value - data[middle + channel]) < 60);
  return Object.keys(COLOURS).find((name) => isNear(COLOURS[name]));
}

/** The colour that a viewer has on its screen now. */
export const shownTo = async (viewer) => viewer.last('frame') && colourOf(viewer.last('frame'));

export const activeTab = (viewer) => viewer.last('tabs')?.tabs.find((tab) => tab.active);

/** A raw viewer that is closed when the test ends. */
export async function watch(url, wsOptions) {
  const viewer = await connectViewer(url, wsOptions);
  onTestFinished(() => viewer.close());
  return viewer;
}

/** The HTTP status with which an upgrade is answered. */
export const upgradeStatus = (url, headers) =>
  connectViewer(url, { headers }).then(
    (viewer) => viewer.close().then(() => 101),
    (error) => Number(/Unexpected server response: (\d+)/.exec(error.message)?.[1] ?? NaN) || error.code,
  );

/** Connects to a browser as an agent does. `close` only disconnects. */
export async function connectAgent(cdpUrl, options = { noDefaults: true }) {
  const browser = await chromium.connectOverCDP(cdpUrl, options);
  const [context] = browser.contexts();
  return { browser, context, page: context.pages()[0], close: () => browser.close() };
}

/** The agent's second page. It may hear of a new tab later than a viewer does. */
export async function secondPageOf({ context }) {
  await expect.poll(() => context.pages()).toHaveLength(2);
  return context.pages()[1];
}

/** The agent's page on a site. Others are closed, since agent-browser may move its stream to one at any command. */
export async function keepOnly({ context }, siteUrl) {
  const kept = context.pages().find((page) => page.url().startsWith(siteUrl));
  for (const page of context.pages()) if (page !== kept) await page.close();
  return kept;
}

/** Holds a loopback port until `release` is called. */
export async function takePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, release: () => new Promise((resolve) => server.close(resolve)) };
}

export async function freePort() {
  const { port, release } = await takePort();
  await release();
  return port;
}

/** Leaves time for something that must not happen. */
export const quietPeriod = (ms = 300) => sleep(ms);

/** Closes whatever is starting when the test ends. */
export async function forThisTest(starting) {
  const started = await starting;
  onTestFinished(() => started.close());
  return started;
}

export const portOf = (url) => Number(new URL(url).port);

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** Resolves once a page or a frame has been drawn. Until then, Chromium ignores its input. */
export const drawn = (frame) =>
  frame.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
