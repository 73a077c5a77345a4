import { startDaemon } from '@browser-stream/daemon';
import { describe, expect, it, onTestFinished } from 'vitest';
import { LIMITS } from '../../packages/daemon/src/limits.ts';
import { shownTo, upgradeStatus, watch } from '../support/fixtures.ts';
import { startRelay } from '../support/relay.ts';
import {
  bystander,
  countOf,
  daemon,
  expectServed,
  hang,
  heldInPage,
  heldMb,
  holdEverything,
  inPage,
  key,
  letter,
  loadPage,
  logOf,
  MAX_VIEWERS,
  mouse,
  NOISE,
  repeat,
  roundTrip,
  TOLD,
  useProbedDaemon,
} from '../support/rigs/faults.ts';

useProbedDaemon();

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
