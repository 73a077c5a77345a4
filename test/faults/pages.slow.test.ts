import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../packages/daemon/src/limits.ts';
import { activeTab, watch } from '../support/fixtures.ts';
import {
  bystander,
  countOf,
  daemon,
  expectServed,
  hang,
  heldInPage,
  heldMb,
  inPage,
  key,
  loadPage,
  logOf,
  repeat,
  roundTrip,
  TOLD,
  useProbedDaemon,
} from '../support/rigs/faults.ts';

useProbedDaemon();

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
    await expectServed(late);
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
