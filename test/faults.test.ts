import { once } from 'node:events';
import { startDaemon, startProxy } from '@browser-stream/daemon';
import { EXTENSIONS } from '@browser-stream/protocol';
import fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { LIMITS } from '../packages/daemon/src/limits.ts';
import { activeTab, colouredPage, shownTo, upgradeStatus, watch } from './fixtures.ts';
import { fuzzedMessages, fuzzedQueries } from './support/fuzz.ts';
import { startProbedDaemon } from './support/probed-daemon.ts';
import { startRelay } from './support/relay.ts';
import { startSite } from './support/site.ts';

const MAX_VIEWERS = 8;
const TOLD = '?ext=notices.1,heartbeat.1,navigation.1';
const EVERYTHING = `?ext=${EXTENSIONS}`;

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
const NOISE = `var canvas = document.body.appendChild(document.createElement('canvas'));
  Object.assign(canvas, { width: 1280, height: 480 });
  var context = canvas.getContext('2d'), noise = context.createImageData(1280, 480), shift = 0;
  noise.data.forEach((_, index) => (noise.data[index] = index % 4 === 3 ? 255 : Math.random() * 256));
  (function step() { context.putImageData(noise, -(shift++ % 640), 0); if (canvas.isConnected) requestAnimationFrame(step); })()`;

let site, scripts, daemon, page, bystander;
beforeAll(async () => {
  scripts = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(scripts, 'listening');
  site = await startSite({ '/': pageFor(`ws://127.0.0.1:${scripts.address().port}`), '/white': colouredPage('white') });
  daemon = await startProbedDaemon(['--viewport', '640x480', '--max-viewers', String(MAX_VIEWERS)]);
});
afterAll(async () => {
  await daemon?.close();
  scripts.close();
  await site.close();
  expect(daemon.output.stderr).toBe('');
});

async function loadPage(viewer) {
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
beforeEach(async () => {
  bystander = await watch(daemon.url + TOLD);
  await loadPage(bystander);
});

async function inPage(script) {
  page.send(script);
  return JSON.parse((await once(page, 'message', { signal: AbortSignal.timeout(30_000) }))[0]);
}
const countOf = (type) => inPage(`events.filter(({ type }) => type === '${type}').length`);
const heldInPage = () => inPage('[...held].sort()');
const heldMb = async () => (await daemon.measure()).heldMb;

const key = (eventType, key, more) => ({ type: 'input_keyboard', eventType, key, ...more });
const mouse = (eventType, more) => ({ type: 'input_mouse', eventType, x: 20, y: 20, ...more });
const letter = (index) => String.fromCharCode(0x4e00 + index);
const repeat = (times, act) => Array.from({ length: times }, (_, index) => act(index));

let pings = 0;
/** Resolves once the daemon has read all that this viewer has sent. */
function roundTrip(viewer) {
  const sentAt = ++pings;
  viewer.send({ type: 'ping', sentAt });
  return viewer.next('pong', (pong) => pong.sentAt === sentAt);
}

/** The viewer's click reaches the page, and the picture of what it did comes back. */
async function expectServed(viewer = bystander) {
  const colour = (await shownTo(viewer)) === 'lime' ? 'blue' : 'lime';
  await inPage(`onclick = () => (document.documentElement.style.background = '${colour}'), null`);
  viewer.click(300, 200);
  await expect.poll(() => shownTo(viewer)).toBe(colour);
}

/** The page's console lines that a viewer got, and how many it was told that it lost. */
function logOf(viewer) {
  const lines = viewer.all('console').filter(({ level }) => level === 'log');
  const counts = [
    ...viewer.all('notice').map(({ code, count }) => (code === 'console-lost' ? count : 0)),
    ...viewer.all('console').map(({ text }) => Number(/^\[browser-stream] (\d+) console lines/.exec(text)?.[1] ?? 0)),
  ];
  const lost = counts.reduce((total, count) => total + count, 0);
  return { lines: lines.map(({ text }) => text), lost, total: lines.length + lost };
}

/** Blocks the page in a request that is answered when the returned function is called. */
async function hang() {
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

function holdEverything(viewer) {
  viewer.send(key('keyDown', 'Shift', { code: 'ShiftLeft' }));
  viewer.send(key('rawKeyDown', 'a'));
  viewer.send(mouse('mousePressed', { button: 'left' }));
  viewer.send(mouse('mousePressed', { button: 'right' }));
  viewer.send({ type: 'input_touch', eventType: 'touchStart', touchPoints: [{ x: 90, y: 90, id: 3 }] });
  return expect.poll(heldInPage).toEqual(['Shift', 'a', 'button 0', 'button 2', 'touch']);
}

describe('a viewer', () => {
  it('is refused past the limit, and admitted once another has left', async () => {
    const others = await Promise.all(repeat(MAX_VIEWERS - 1, () => watch(daemon.url)));
    expect(await upgradeStatus(daemon.url)).toBe(503);
    await expectServed();
    await others[0].close();
    await expect.poll(() => upgradeStatus(daemon.url)).toBe(101);
  });

  it('may send 1 MB, and is closed with 1009 for a byte more, whole or in fragments', async () => {
    const [whole, fragmented] = await Promise.all(repeat(2, () => watch(daemon.url + TOLD)));
    const ping = JSON.stringify({ type: 'ping', sentAt: 0 });
    whole.send(ping.padEnd(LIMITS.messageBytes));
    await whole.waitFor('pong');
    whole.send(ping.padEnd(LIMITS.messageBytes + 1));
    repeat(17, () => fragmented.socket.send(' '.repeat(LIMITS.messageBytes / 16), { fin: false }));
    expect(await Promise.all([whole.closed, fragmented.closed])).toMatchObject([{ code: 1009 }, { code: 1009 }]);
    await expectServed();
  });

  it.each([
    ['moves', (viewer, index) => viewer.send(mouse('mouseMoved', { x: index % 600 }))],
    ['keys', (viewer, index) => viewer.send(key(index % 2 ? 'keyUp' : 'keyDown', 'a'))],
    ['pong frames', (viewer) => viewer.socket.pong()],
  ])('that floods %s is read slowly, while another is served', async (_, sendOne) => {
    const before = await heldMb();
    const flooder = await watch(daemon.url + TOLD);
    repeat(60 * LIMITS.messagesPerSecond, (index) => sendOne(flooder, index));
    flooder.send({ type: 'ping', sentAt: 0 });
    await expectServed();
    expect((await heldMb()) - before).toBeLessThan(30);
    expect([flooder.all('pong'), flooder.socket.readyState]).toEqual([[], flooder.socket.OPEN]);
  });

  it('loses nothing, and keeps its order, when it is read slowly', async () => {
    const keys = repeat(40, letter);
    for (const name of keys) bystander.send(JSON.stringify(key('keyDown', name)).padEnd(64 * 1024));
    await expect.poll(() => inPage('[...held]')).toEqual(keys);
  });

  it('keeps its order, between keys and text too, when it is far ahead of the page', async () => {
    const typist = await watch(`${daemon.url}?ext=text.1,heartbeat.1`);
    await inPage(`document.body.appendChild(document.createElement('input')).focus()`);
    const wake = await hang();
    const letters = repeat(LIMITS.inputInBrowser + 100, letter);
    for (const text of letters.slice(0, -50)) typist.send(key('char', text));
    typist.send({ type: 'input_text', action: 'insert', text: '.' });
    for (const text of letters.slice(-50)) typist.send(key('char', text));
    await roundTrip(typist);
    await typist.close();
    wake();
    await expect.poll(() => inPage('document.activeElement.value')).toBe(letters.toSpliced(-50, 0, '.').join(''));
  });

  it('cannot stall the daemon with a host name that takes minutes to encode', async () => {
    const host = repeat(300_000, (index) => String.fromCharCode(0x4e00 + (index % 20_000))).join('');
    // The port is out of range, so this is no address even to a parser that reads it all.
    bystander.send({ type: 'navigate', url: `${host}:99999` });
    expect((await bystander.waitFor('notice')).message).toMatch(/host name .* too long/);
  });

  it('that never reads is queued no pictures, and comes back to the present with its lost lines counted', async () => {
    const stalled = await Promise.all([watch(daemon.url), watch(daemon.url + TOLD)]);
    for (const viewer of stalled) viewer.socket.pause();
    const before = await heldMb();
    await inPage(NOISE);
    // Several times what the kernel buffers for a socket.
    const sentMb = () => bystander.all('frame').reduce((total, { data }) => total + data.length, 0) / 2 ** 20;
    await expect.poll(sentMb, { timeout: 40_000 }).toBeGreaterThan(24);
    await inPage('canvas.remove()');
    // In batches, so that some notices of loss are themselves in the queue when it overflows.
    let logged = 0;
    while (logOf(bystander).lines.length < 1.5 * LIMITS.queuedEvents) {
      await inPage(`for (let line = 0; line < 2200; line++) console.log(String(line).padEnd(100))`);
      await expect.poll(() => logOf(bystander).total).toBe((logged += 2200));
    }
    await expectServed();
    expect((await heldMb()) - before).toBeLessThan(15);

    for (const viewer of stalled) {
      viewer.socket.resume();
      await expect.poll(() => shownTo(viewer)).toBe('lime');
      await expect.poll(() => logOf(viewer).total).toBe(logged);
      expect(logOf(viewer).lost).toBeGreaterThan(logOf(bystander).lost);
      expect(viewer.all('frame').length).toBeLessThan(bystander.all('frame').length / 2);
    }
  });

  it('that never reads is cut if it keeps asking for pong frames', async () => {
    const stalled = await watch(daemon.url);
    stalled.socket.pause();
    await inPage(NOISE);
    const asking = setInterval(() => repeat(100, () => stalled.socket.ping()), 50);
    onTestFinished(() => clearInterval(asking));
    expect((await stalled.closed).code).toBe(1006);
    await inPage('canvas.remove()');
    await expectServed();
  });
});

describe('a viewer that vanishes', () => {
  it.each([
    ['is cut off', (viewer) => viewer.close()],
    ['says goodbye', (viewer) => viewer.socket.close()],
    ['is closed for a message that is too big', (viewer) => viewer.send(' '.repeat(LIMITS.messageBytes + 1))],
  ])('leaves nothing held when it %s, and lets go of nothing of another’s', async (_, vanish) => {
    const viewer = await watch(daemon.url);
    await holdEverything(viewer);
    bystander.send(key('keyDown', 'b'));
    vanish(viewer);
    await expect.poll(heldInPage).toEqual(['b']);
  });

  it('leaves nothing held after typing many keys that it never let go of', async () => {
    const viewer = await watch(daemon.url + TOLD);
    repeat(100, (index) => viewer.send(key('keyDown', letter(index))));
    await expect.poll(() => countOf('keydown')).toBe(100);
    await inPage('held.clear()');
    await holdEverything(viewer);
    await viewer.close();
    await expect.poll(heldInPage).toEqual([]);
  });

  it('behind a half-open socket is found by the heartbeat, which frees its place and what it held', async () => {
    const own = await startDaemon({ heartbeatMs: 300, maxViewers: 2, viewport: { width: 640, height: 480 } });
    onTestFinished(own.close);
    const relay = await startRelay(Number(new URL(own.url).port));
    onTestFinished(relay.close);
    const [staying, vanishing] = await Promise.all([watch(own.url + TOLD), watch(relay.url)]);
    await loadPage(staying);
    await holdEverything(vanishing);
    expect(await upgradeStatus(own.url)).toBe(503);
    relay.link.frozen = true;
    await expect.poll(heldInPage).toEqual([]);
    expect([await upgradeStatus(own.url), vanishing.socket.readyState]).toEqual([101, vanishing.socket.OPEN]);
    await expectServed(staying);
  });
});

describe('a page', () => {
  it('that floods its console has each line delivered in order or counted as lost', async () => {
    const base = await watch(daemon.url);
    const before = await heldMb();
    await inPage(`for (let line = 0; line < 8000; line++) console.log(String(line).padEnd(1000))`);
    await expectServed();
    for (const viewer of [bystander, base]) {
      await expect.poll(() => logOf(viewer).total).toBe(8000);
      const numbers = logOf(viewer).lines.map(Number);
      expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b));
      expect(logOf(viewer).lost).toBeGreaterThan(0);
    }
    expect((await heldMb()) - before).toBeLessThan(15);
  });

  it('that logs or throws 10 MB has it clipped between characters, and none of it is kept', async () => {
    const before = await heldMb();
    await inPage(`var huge = 'x'.repeat(${LIMITS.consoleLineChars - 1}) + '😀'.padEnd(1e7, 'x');
      console.log(huge); console.log(huge); setTimeout(() => { throw huge })`);
    const thrown = await bystander.waitFor('page_error');
    const clipped = `${'x'.repeat(LIMITS.consoleLineChars - 1)}… (10000000 more characters)`;
    expect([...logOf(bystander).lines, thrown.text]).toEqual([clipped, clipped, clipped]);
    await expectServed();
    await expect.poll(async () => (await heldMb()) - before, { interval: 300 }).toBeLessThan(10);
  });

  it('that hangs has input dropped past a bound, with a notice, and still gets the release of what is held', async () => {
    const typist = await watch(daemon.url + TOLD);
    typist.send(key('keyDown', 'Shift'));
    await expect.poll(heldInPage).toEqual(['Shift']);
    const wake = await hang();
    repeat(7, () => typist.send(key('keyUp', 'x'.repeat(900 * 1024))));
    typist.send(key('keyUp', 'Shift'));
    await roundTrip(typist);
    expect(typist.all('notice')).toMatchObject([{ code: 'input-dropped' }]);
    expect(bystander.all('notice')).toEqual([]);
    wake();
    await expect.poll(heldInPage).toEqual([]);
    await expectServed();
  });

  it('that hangs piles up no more input for viewers that keep reconnecting', async () => {
    const wake = await hang();
    const warned = [];
    for (let round = 0; round < 8; round++) {
      const typist = await watch(daemon.url + TOLD);
      repeat(2, () => typist.send(key('keyUp', 'x'.repeat(900 * 1024))));
      await roundTrip(typist);
      warned.push(typist.last('notice')?.code);
      await typist.close();
    }
    expect([warned[0], warned.at(-1)]).toEqual([undefined, 'input-dropped']);
    wake();
    await expect.poll(() => countOf('keyup')).toBeGreaterThan(0);
  });

  it('that never yields still lets viewers join, use another tab and navigate away', async () => {
    const hungTab = activeTab(bystander).tabId;
    await inPage('setTimeout(() => { for (;;); })');
    const late = await watch(daemon.url + TOLD);
    await roundTrip(late);
    expect(activeTab(late).tabId).toBe(hungTab);
    expect((await fetch(`http://127.0.0.1:${daemon.port}/healthz`)).status).toBe(200);

    late.send({ type: 'tab', action: 'open' });
    await expect.poll(() => activeTab(late).tabId).not.toBe(hungTab);
    await loadPage(late);
    await expectServed();
    late.send({ type: 'tab', action: 'close', tabId: activeTab(late).tabId });
    await expect.poll(() => activeTab(late).tabId).toBe(hungTab);
    repeat(5 * LIMITS.inputInBrowser, () => bystander.send(key('keyUp', 'a')));
    await roundTrip(bystander);
    await loadPage(late);
    await expectServed();
    // Only what the browser already had can reach the new page.
    expect(await countOf('keyup')).toBeLessThan(2 * LIMITS.inputInBrowser);
  });
});

describe('fuzzing', () => {
  it('with URL settings gets every viewer its greeting and a picture', async () => {
    const greeted = fc.asyncProperty(fuzzedQueries, async (query) => {
      const viewer = await watch(daemon.url + query);
      await viewer.waitFor('status');
      const hello = viewer.last('hello');
      expect(viewer.messages[0].type).toBe(new URLSearchParams(query).has('ext') ? 'hello' : 'status');
      expect(EXTENSIONS).toEqual(expect.arrayContaining(hello?.ext ?? []));
      await viewer.waitFor(hello?.ext.includes('tiles.1') ? 'binary' : 'frame');
      await viewer.close();
    });
    await fc.assert(greeted, { seed: 11, numRuns: 60, endOnFailure: true });
    await expectServed();
  });

  it('with messages leaves each connection up and the daemon serving', async () => {
    const viewers = await Promise.all(repeat(3, () => watch(daemon.url + EVERYTHING)));
    const messages = fc.sample(fuzzedMessages(site.url), { seed: 11, numRuns: 1500 });
    while (messages.length) {
      messages.splice(0, 30).forEach((message, index) => viewers[index % viewers.length].socket.send(message));
      await Promise.all(viewers.map(roundTrip));
    }
    await Promise.all(viewers.map((viewer) => viewer.close()));
    // A fuzzed Back or Reload may still be on its way to this tab, so the check is made in the one that replaces it.
    const { tabId } = activeTab(bystander);
    bystander.send({ type: 'tab', action: 'open' });
    await bystander.next('tabs', ({ tabs }) => tabs.length === 2);
    // Chromium forgets a request to close a tab if a navigation commits meanwhile.
    const askToClose = () => (bystander.send({ type: 'tab', action: 'close', tabId }), bystander.last('tabs').tabs);
    await expect.poll(askToClose, { interval: 200 }).toHaveLength(1);
    await loadPage(bystander);
    await expect.poll(() => bystander.last('frame').metadata).toMatchObject({ deviceWidth: 640, deviceHeight: 480 });
    await expectServed();
  });

  it('with a deeply nested field harms neither the daemon nor a proxy before it', async () => {
    const proxy = await startProxy(daemon.url);
    onTestFinished(proxy.close);
    for (const url of [daemon.url, proxy.url]) {
      const viewer = await watch(url + TOLD);
      viewer.send(`{"type":"ack","seq":0,"nested":${'['.repeat(100_000)}${']'.repeat(100_000)}}`);
      await roundTrip(viewer);
      await viewer.waitFor('frame');
      await expectServed(viewer);
    }
  });
});
