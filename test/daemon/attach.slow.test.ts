import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { findBrowser, startDaemon, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import {
  activeTab,
  COLOURED_PAGES,
  eventsOf,
  freePort,
  imageOf,
  paint,
  quietPeriod,
  shownTo,
  watch,
} from '../support/fixtures.ts';
import { startSite } from '../support/site.ts';

let site, port, owner, context, page;

beforeAll(async () => {
  site = await startSite({
    ...COLOURED_PAGES,
    '/report.txt': (_request, response) =>
      response.writeHead(200, { 'Content-Disposition': 'attachment' }).end('figures'),
  });
  port = await freePort();
  owner = await chromium.launch({ executablePath: findBrowser(), args: [`--remote-debugging-port=${port}`] });
});
beforeEach(async () => {
  context = await owner.newContext({ viewport: { width: 900, height: 500 }, colorScheme: 'dark' });
  page = await context.newPage();
  await page.goto(`${site.url}/red`);
});
afterEach(() => context.close());
afterAll(async () => {
  await owner?.close();
  await site.close();
});

const settingsOf = (target) =>
  target.evaluate(() => [innerWidth, innerHeight, matchMedia('(prefers-color-scheme: dark)').matches]);

async function download() {
  const [file] = await Promise.all([
    page.waitForEvent('download'),
    page.evaluate(() => void (location.href = '/report.txt')),
  ]);
  return readFile(await file.path(), 'utf8');
}

async function begin(starting) {
  const stream = await starting;
  onTestFinished(stream.close);
  const viewer = await watch(stream.url);
  await expect.poll(() => shownTo(viewer)).toBe('red');
  return { stream, viewer };
}

describe.each([
  ['--cdp', () => startDaemon({ cdp: String(port) })],
  ['streamPage', () => streamPage(page)],
])('%s', (_name, start) => {
  test('shows the owner’s page at its own size and takes input', async () => {
    const { viewer } = await begin(start());
    expect(viewer.last('frame').metadata).toMatchObject({ deviceWidth: 900, deviceHeight: 500 });
    expect(await imageOf(viewer.last('frame')).metadata()).toMatchObject({ width: 900, height: 500 });
    await expect.poll(() => viewer.last('status')).toMatchObject({ viewportWidth: 900, viewportHeight: 500 });
    viewer.click(50, 60);
    await expect.poll(() => eventsOf(page, 'mouseup')).toMatchObject([{ x: 50, y: 60 }]);
  });

  test('leaves the owner its settings, dialogs and downloads, while there and after leaving', async () => {
    const { stream, viewer } = await begin(start());
    page.on('dialog', (dialog) => quietPeriod().then(() => dialog.accept('mine')));
    expect(await page.evaluate(() => prompt('Whose?'))).toBe('mine');
    expect([await settingsOf(page), await download()]).toEqual([[900, 500, true], 'figures']);
    await stream.close();
    expect(await viewer.closed).toMatchObject({ code: 1001 });
    expect([await settingsOf(page), await download()]).toEqual([[900, 500, true], 'figures']);
    expect(await page.evaluate(() => document.hasFocus())).toBe(true);
  });

  test('follows a popup there and back', async () => {
    const { viewer } = await begin(start());
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void open('/blue'))]);
    await expect.poll(() => shownTo(viewer)).toBe('blue');
    expect(await settingsOf(popup)).toEqual([900, 500, true]);
    await popup.close();
    await expect.poll(() => shownTo(viewer)).toBe('red');
  });
});

test('a lost attachment is made again, with the same viewers and tab and no line repeated', async () => {
  const links = new Set();
  const relay = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from
        .on('error', () => {})
        .on('close', () => to.destroy())
        .pipe(to);
    links.add(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  const { viewer } = await begin(startDaemon({ cdp: String(relay.address().port) }));
  for (const colour of ['lime', 'yellow']) await (await context.newPage()).goto(`${site.url}/${colour}`);
  await page.goto(`${site.url}/blue`);
  await expect.poll(() => shownTo(viewer)).toBe('blue');
  await page.evaluate(() => console.log('before'));
  await viewer.waitFor('console');

  const lost = viewer.next('status', ({ connected }) => !connected);
  links.forEach((link) => link.destroy());
  await lost;
  await paint(page, 'white');
  await expect.poll(async () => [viewer.last('tabs').tabs.length, await shownTo(viewer)]).toEqual([3, 'white']);
  await page.evaluate(() => console.log('after'));
  await viewer.waitFor('console', ({ text }) => text === 'after');
  expect(viewer.all('console').map(({ text }) => text)).toEqual(['before', 'after']);
  expect(viewer.last('status').connected).toBe(true);
});

describe('streamPage', () => {
  test('keeps to its page when the context opens another', async () => {
    const { viewer } = await begin(streamPage(page));
    await (await context.newPage()).goto(`${site.url}/blue`);
    await paint(page, 'lime');
    await expect.poll(() => shownTo(viewer)).toBe('lime');
    expect(viewer.last('tabs').tabs).toHaveLength(1);
  });

  test('follows the whole context when asked to', async () => {
    const { viewer } = await begin(streamPage(page, { follow: 'context' }));
    await (await context.newPage()).goto(`${site.url}/blue`);
    await expect.poll(async () => [activeTab(viewer).title, await shownTo(viewer)]).toEqual(['blue', 'blue']);
  });

  test('ends when its page closes, and refuses a closed page', async () => {
    const { stream, viewer } = await begin(streamPage(page));
    await page.close();
    await stream.closed;
    expect((await viewer.closed).code).toBe(1001);
    await expect(streamPage(page)).rejects.toThrow('This page is closed');
  });
});
