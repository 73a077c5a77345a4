import { once } from 'node:events';
import { EXTENSIONS } from '@browser-stream/protocol';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { colouredPage, shownTo, watch } from '../fixtures.ts';
import { startProbedDaemon } from '../probed-daemon.ts';
import { startSite } from '../site.ts';

export const MAX_VIEWERS = 8;
export const TOLD = '?ext=notices.1,heartbeat.1,navigation.1';
export const EVERYTHING = `?ext=${EXTENSIONS}`;

// The page takes scripts over a socket of its own, since an agent's debugging connection would get every flood too.
const pageFor = (scriptsUrl) =>
  colouredPage(
    'red',
    `<script>
    var held = new Set(), scripts = new WebSocket('${scriptsUrl}');
    scripts.onmessage = ({ data }) => scripts.send(JSON.stringify((0, eval)(data) ?? null));
    onkeydown = ({ key }) => void held.add(key);
    onkeyup = ({ key }) => void held.delete(key);
    onmousedown = ({ button }) => void held.add('button ' + button);
    onmouseup = ({ button }) => void held.delete('button ' + button);
    oncontextmenu = () => false;
    for (const type of ['touchstart', 'touchend', 'touchcancel'])
      addEventListener(type, ({ touches }) => held[touches.length ? 'add' : 'delete']('touch'));
    </script>`,
  );
export const NOISE = `var canvas = document.body.appendChild(document.createElement('canvas'));
  Object.assign(canvas, { width: 1280, height: 480 });
  var context = canvas.getContext('2d'), noise = context.createImageData(1280, 480), shift = 0;
  noise.data.forEach((_, index) => (noise.data[index] = index % 4 === 3 ? 255 : Math.random() * 256));
  (function step() { context.putImageData(noise, -(shift++ % 640), 0); if (canvas.isConnected) requestAnimationFrame(step); })()`;

export let site, daemon, bystander;
let scripts, page;

/** A daemon whose memory can be measured. Each test starts on a fresh page, with a `bystander` who must stay served. */
export function useProbedDaemon() {
  beforeAll(async () => {
    scripts = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    await once(scripts, 'listening');
    site = await startSite({
      '/': pageFor(`ws://127.0.0.1:${scripts.address().port}`),
      '/white': colouredPage('white'),
    });
    daemon = await startProbedDaemon(['--viewport', '640x480', '--max-viewers', String(MAX_VIEWERS)]);
  });
  afterAll(async () => {
    await daemon?.close();
    scripts.close();
    await site.close();
    expect(daemon.output.stderr.split('\n').filter((line) => line && !/^\S+ (INFO|WARN) /.test(line))).toEqual([]);
  });
  beforeEach(async () => {
    bystander = await watch(daemon.url + TOLD);
    await loadPage(bystander);
  });
}

export async function loadPage(viewer) {
  const loaded = once(scripts, 'connection');
  viewer.send({ type: 'navigate', url: site.url });
  [page] = await loaded;
  page.on('error', () => {});
  // Chromium ignores input until a page has painted, and the picture on show may still be of the page before.
  for (const colour of ['yellow', 'red']) {
    await inPage(`document.documentElement.style.background = '${colour}'`);
    await expect.poll(() => shownTo(viewer)).toBe(colour);
  }
}

export async function inPage(script) {
  page.send(script);
  return JSON.parse((await once(page, 'message', { signal: AbortSignal.timeout(30_000) }))[0]);
}
export const countOf = (type) => inPage(`events.filter(({ type }) => type === '${type}').length`);
export const heldInPage = () => inPage('[...held].sort()');
export const heldMb = async () => (await daemon.measure()).heldMb;

export const key = (eventType, key, more) => ({ type: 'input_keyboard', eventType, key, ...more });
export const mouse = (eventType, more) => ({ type: 'input_mouse', eventType, x: 20, y: 20, ...more });
export const letter = (index) => String.fromCharCode(0x4e00 + index);
export const repeat = (times, act) => Array.from({ length: times }, (_, index) => act(index));

let pings = 0;
/** Resolves once the daemon has read all that this viewer has sent. */
export function roundTrip(viewer) {
  const sentAt = ++pings;
  viewer.send({ type: 'ping', sentAt });
  return viewer.next('pong', (pong) => pong.sentAt === sentAt);
}

/** The viewer's click reaches the page, and the picture of what it did comes back. */
export async function expectServed(viewer = bystander) {
  const colour = (await shownTo(viewer)) === 'lime' ? 'blue' : 'lime';
  await inPage(`onclick = () => (document.documentElement.style.background = '${colour}'), null`);
  viewer.click(300, 200);
  await expect.poll(() => shownTo(viewer)).toBe(colour);
}

/** The page's console lines that a viewer got, and how many it was told that it lost. */
export function logOf(viewer) {
  const lines = viewer.all('console').filter(({ level }) => level === 'log');
  const counts = [
    ...viewer.all('notice').map(({ code, count }) => (code === 'console-lost' ? count : 0)),
    ...viewer.all('console').map(({ text }) => Number(/^\[browser-stream] (\d+) console lines/.exec(text)?.[1] ?? 0)),
  ];
  const lost = counts.reduce((total, count) => total + count, 0);
  return { lines: lines.map(({ text }) => text), lost, total: lines.length + lost };
}

/** Blocks the page in a request that is answered when the returned function is called. */
export async function hang() {
  let waiting;
  const blocker = await startSite({ '/': (_, response) => (waiting = response) });
  onTestFinished(blocker.close);
  await inPage(`setTimeout(() => {
      const request = new XMLHttpRequest();
      request.open('GET', '${blocker.url}', false);
      request.send();
    })`);
  await expect.poll(() => Boolean(waiting)).toBe(true);
  return () => waiting.writeHead(204, { 'Access-Control-Allow-Origin': '*' }).end();
}

export function holdEverything(viewer) {
  viewer.send(key('keyDown', 'Shift', { code: 'ShiftLeft' }));
  viewer.send(key('rawKeyDown', 'a'));
  viewer.send(mouse('mousePressed', { button: 'left' }));
  viewer.send(mouse('mousePressed', { button: 'right' }));
  viewer.send({ type: 'input_touch', eventType: 'touchStart', touchPoints: [{ x: 90, y: 90, id: 3 }] });
  return expect.poll(heldInPage).toEqual(['Shift', 'a', 'button 0', 'button 2', 'touch']);
}
