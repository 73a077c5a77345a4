import { startDaemon } from '@browser-stream/daemon';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { activeTab, COLOURED_PAGES, connectAgent, eventsOf, shownTo, watch } from '../support/fixtures.ts';
import { startSite } from '../support/site.ts';

let site, daemon;
beforeAll(async () => {
  site = await startSite(COLOURED_PAGES);
  daemon = await startDaemon({ url: `${site.url}/red`, viewport: { width: 800, height: 600 } });
});
afterAll(async () => {
  await daemon?.close();
  await site.close();
});

async function drive() {
  const agent = await connectAgent(daemon.cdpUrl());
  onTestFinished(agent.close);
  return agent;
}

/** Kills the daemon's browser, or its renderers, and leaves no second connection to notice. */
async function kill(type) {
  const { browser, close } = await drive();
  const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
  await close();
  for (const info of processInfo) if (info.type === type) process.kill(info.id, 'SIGKILL');
}

async function expectInputToReach(viewer, colour) {
  const page = (await drive()).context.pages().find((candidate) => candidate.url().endsWith(colour));
  viewer.click(50, 60);
  await expect.poll(() => eventsOf(page, 'mouseup')).toHaveLength(1);
}

test('reloads a tab that crashed', async () => {
  const viewer = await watch(daemon.url);
  await viewer.waitFor('frame');
  const reloaded = viewer.next('url');
  await kill('renderer');
  await viewer.waitFor('frame', () => true, viewer.messages.indexOf(await reloaded));
  await expect.poll(() => shownTo(viewer)).toBe('red');
  expect(viewer.last('frame').metadata).toMatchObject({ deviceWidth: 800, deviceHeight: 600 });
  await expectInputToReach(viewer, 'red');
});

test('relaunches a killed browser on the pages it had, for the same viewers, with seq still rising', async () => {
  const viewer = await watch(daemon.url);
  const { context } = await drive();
  const [second, third] = [await context.newPage(), await context.newPage()];
  await third.goto(`${site.url}/lime`);
  await second.goto(`${site.url}/blue`);
  const summary = () =>
    viewer
      .last('tabs')
      .tabs.map(({ title, active }) => (active ? `[${title}]` : title))
      .join(' ');
  await expect.poll(summary).toBe('red [blue] lime');

  for (let round = 0; round < 2; round++) {
    const oldId = activeTab(viewer).tabId;
    const lost = viewer.next('status', ({ connected }) => !connected);
    await kill('browser');
    const lostAt = viewer.messages.indexOf(await lost);
    await viewer.waitFor('status', ({ connected }) => connected, lostAt);
    await viewer.waitFor('tabs', ({ tabs }) => tabs.length === 3, lostAt);
    await expect.poll(async () => [summary(), await shownTo(viewer)]).toEqual(['red [blue] lime', 'blue']);
    expect(activeTab(viewer).tabId).not.toBe(oldId);
  }
  expect(viewer.last('frame').metadata).toMatchObject({ deviceWidth: 800, deviceHeight: 600 });
  const seqs = viewer.all('frame').map(({ seq }) => seq);
  expect(seqs).toEqual([...new Set(seqs)].sort((a, b) => a - b));
  await expectInputToReach(viewer, 'blue');
});
