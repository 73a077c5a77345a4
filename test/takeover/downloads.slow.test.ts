import { readFileSync } from 'node:fs';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { findBrowser, startDaemon, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectAgent, freePort, sha256 } from '../support/fixtures.ts';
import {
  daemon,
  openViewer,
  REPORT,
  site,
  stored,
  useDaemon,
  useSiteAndViewers,
  view,
  viewer,
} from '../support/rigs/files.ts';
import { behindAnotherDisk } from '../support/rigs/other-disk.ts';

const LINK = { x: 100, y: 20 };

useSiteAndViewers();

const offerIn = (viewer) => viewer.page.locator('[part=download]');

async function save(viewer) {
  const [download] = await Promise.all([
    viewer.page.waitForEvent('download'),
    offerIn(viewer).getByRole('link').click(),
  ]);
  return [download.suggestedFilename(), sha256(readFileSync(await download.path()))];
}

describe('a launched browser', () => {
  useDaemon();

  describe('downloads with no agent', () => {
    const start = (query) =>
      viewer.page.evaluate((url) => window.stream.client.send({ type: 'navigate', url }), `${site.url}/file?${query}`);

    test('the person saves the file, whose address works once and whose copy is then removed', async () => {
      await viewer.click(LINK);
      const url = await offerIn(viewer).getByRole('link').getAttribute('href');
      expect(stored('downloads')).toHaveLength(1);
      expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
      expect((await fetch(url)).status).toBe(404);
      await expect.poll(() => stored('downloads')).toEqual([]);
      await offerIn(viewer).waitFor({ state: 'detached' });
    });

    test('a late joiner is offered it, and the offer goes for everyone once it is saved', async () => {
      await viewer.click(LINK);
      await offerIn(viewer).getByRole('link').waitFor();
      expect(await save(await openViewer(daemon))).toEqual(['report.bin', sha256(REPORT)]);
      await offerIn(viewer).waitFor({ state: 'detached' });
    });

    test.each(['Rechnung März.pdf', '請求書 счёт فاتورة.pdf'])('%s keeps its name', async (name) => {
      await start(`name=${encodeURIComponent(name)}`);
      await offerIn(viewer).getByText(name, { exact: true }).first().waitFor();
      expect(await save(viewer)).toEqual([name, sha256(REPORT)]);
      await offerIn(viewer).waitFor({ state: 'detached' });
    });

    test('a dismissed one stays away after the viewer reloads, and its file goes', async () => {
      await start('name=dismissed.bin');
      await offerIn(viewer).getByRole('link').waitFor();
      await offerIn(viewer).getByRole('button', { name: 'Dismiss' }).click();
      await expect.poll(() => stored('downloads')).toEqual([]);
      await viewer.page.reload();
      await viewer.page.waitForFunction('stream.client?.frame');
      expect(await offerIn(viewer).count()).toBe(0);
    });

    test.each([
      ['a full disk', 0, 'disk is full'],
      ['anything else', 1e9, 'was stopped'],
    ])('one that is stopped by %s says so', async (_cause, bavail, reason) => {
      const statfs = vi.spyOn(fs, 'statfs').mockResolvedValue({ bavail, bsize: 4096 });
      syncBuiltinESMExports();
      onTestFinished(() => {
        statfs.mockRestore();
        syncBuiltinESMExports();
      });
      await start('cut');
      await offerIn(viewer).getByText(reason).waitFor();
      await offerIn(viewer).getByRole('button', { name: 'Dismiss' }).click();
    });

    test('a hostile name stays a name', async () => {
      await start(`name=${encodeURIComponent('../../<img src=x>&amp;"ü.html')}`);
      const response = await fetch(await offerIn(viewer).getByRole('link').getAttribute('href'));
      expect(response.headers.get('content-type')).toBe('application/octet-stream');
      expect(response.headers.get('content-disposition')).toMatch(/^attachment; [^/<]+&amp;[^/<]+$/);
      await response.arrayBuffer();
      await offerIn(viewer).waitFor({ state: 'detached' });
    });

    test('long names are cut in the middle, and a full tray scrolls', async () => {
      const small = await openViewer(daemon, { style: 'width:360px;height:100px' });
      for (const count of [1, 2]) {
        await start(`name=${'long'.repeat(40)}.pdf`);
        await expect.poll(() => offerIn(small).getByRole('link').count()).toBe(count);
      }
      expect(await offerIn(small).first().locator('bdi').textContent()).toMatch(/^(long){6}….{10}\.pdf$/);
      for (const left of [1, 0]) {
        await offerIn(small).getByRole('link').first().click();
        await expect.poll(() => offerIn(viewer).count()).toBe(left);
      }
    });

    test('one over the limit is stopped and explained', async () => {
      await start('endless');
      await offerIn(viewer).getByText('over the limit of 1 MB').waitFor();
      expect(await offerIn(viewer).getByRole('link').count()).toBe(0);
      await expect.poll(() => stored('downloads')).toEqual([]);
      await offerIn(viewer).getByRole('button', { name: 'Dismiss' }).click();
    });
  });

  test('a Playwright agent keeps its own download, and downloads go on after it leaves', async () => {
    const agent = await connectAgent(daemon.cdpUrl(), {});
    onTestFinished(agent.close);
    await agent.page.goto(`${site.url}/link`);
    const [download] = await Promise.all([agent.page.waitForEvent('download'), agent.page.click('a')]);
    expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
    await offerIn(viewer).waitFor({ state: 'detached' });
    expect(sha256(readFileSync(await download.path()))).toBe(sha256(REPORT));

    await agent.close();
    await viewer.click(LINK);
    expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
    await expect.poll(() => stored('downloads')).toEqual([]);
  });
});

describe("someone else's browser", () => {
  let port, owner, page;

  beforeAll(async () => {
    port = await freePort();
    owner = await chromium.launch({ executablePath: findBrowser(), args: [`--remote-debugging-port=${port}`] });
    page = await owner.newPage();
  });
  afterAll(() => owner?.close());

  test('streamPage offers a download, and leaves the file to its owner', async () => {
    await page.goto(`${site.url}/link`);
    const viewer = await view(streamPage(page));
    const [download] = await Promise.all([page.waitForEvent('download'), viewer.click(LINK)]);
    expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
    expect(sha256(readFileSync(await download.path()))).toBe(sha256(REPORT));
  });

  test("attached, the file comes over CDP and the owner's download is untouched", async () => {
    await page.goto(`${site.url}/link`);
    const viewer = await view(startDaemon({ cdp: String(port) }));
    const [download] = await Promise.all([page.waitForEvent('download'), viewer.click(LINK)]);
    expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
    expect(sha256(readFileSync(await download.path()))).toBe(sha256(REPORT));
  });

  test.each(['Target.createBrowserContext', 'DOM.setFileInputFiles'])(
    'attached to one that refuses %s, the viewer is told',
    async (command) => {
      await page.goto(`${site.url}/link`);
      const { webSocketDebuggerUrl } = await (await fetch(`http://127.0.0.1:${port}/json/version`)).json();
      const viewer = await view(startDaemon({ cdp: await behindAnotherDisk(webSocketDebuggerUrl, command) }));
      await viewer.click(LINK);
      await offerIn(viewer).getByText('saved by the remote browser').waitFor();
      expect(await offerIn(viewer).getByRole('link').count()).toBe(0);
    },
  );
});

test('a page of a Playwright server, which gives no path, offers its download', async () => {
  const server = await chromium.launchServer({ executablePath: findBrowser(), host: '127.0.0.1' });
  onTestFinished(() => server.close());
  const page = await (await chromium.connect(server.wsEndpoint())).newPage();
  await page.goto(`${site.url}/link`);
  const viewer = await view(streamPage(page));
  await viewer.click(LINK);
  expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
});
