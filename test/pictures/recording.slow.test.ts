import { startDaemon } from '@browser-stream/daemon';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { colouredPage } from '../support/fixtures.ts';
import { startServer } from '../support/servers.ts';
import { startSite } from '../support/site.ts';
import { startViewerBrowser } from '../support/viewer.ts';

const TICKING =
  '<p></p><script>var ticks = 0; setInterval(() => (document.querySelector("p").textContent = ++ticks), 30)</script>';

let viewers, site, folder;
beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'recordings-'));
  [viewers, site] = await Promise.all([
    startViewerBrowser(),
    startSite({ '/red': colouredPage('red', TICKING), '/blue': colouredPage('blue', TICKING) }),
  ]);
});
afterAll(async () => {
  await Promise.all([viewers.close(), site.close()]);
  rmSync(folder, { recursive: true });
});

/** Plays a file to its end in a real browser, and gives the strongest channel of each run of frames. */
async function play(path) {
  const page = await viewers.browser.newPage();
  onTestFinished(() => page.close());
  return page.evaluate(
    async (base64) => {
      const video = Object.assign(document.body.appendChild(document.createElement('video')), {
        muted: true,
        playbackRate: 2,
      });
      video.src = URL.createObjectURL(new Blob([Uint8Array.fromBase64(base64)], { type: 'video/mp4' }));
      const context = new OffscreenCanvas(3, 3).getContext('2d');
      const colours = new Set();
      video.requestVideoFrameCallback(function note() {
        context.drawImage(video, 0, 0, 3, 3);
        const [red, green, blue] = context.getImageData(1, 1, 1, 1).data;
        if (green < 60 && Math.abs(red - blue) > 150) colours.add(red > blue ? 'red' : 'blue');
        video.requestVideoFrameCallback(note);
      });
      await video.play();
      await new Promise((resolve, reject) => Object.assign(video, { onended: resolve, onerror: reject }));
      return { colours: [...colours], width: video.videoWidth, height: video.videoHeight };
    },
    readFileSync(path, 'base64'),
  );
}

it('records a playable video with no viewer, shows it to one who comes, and overwrites only when asked', async () => {
  const server = await startServer('browser-stream', { url: `${site.url}/red` });
  onTestFinished(server.close);
  await server.cli('set', 'viewport', 480, 270);
  const agent = await chromium.connectOverCDP(await server.cdpUrl(), { noDefaults: true });
  onTestFinished(() => agent.close());
  const [remote] = agent.contexts()[0].pages();
  const runsForAWhile = async () => remote.waitForFunction(`ticks > ${(await remote.evaluate('ticks')) + 20}`);
  const path = join(folder, 'tab.mp4');
  writeFileSync(path, 'precious');

  expect(await server.cli('record', 'start', path)).toMatchObject({
    exitCode: 1,
    error: expect.stringContaining('already exists'),
  });
  expect(readFileSync(path, 'utf8')).toBe('precious');
  expect((await server.cli('record', 'stop')).error).toMatch(/^Nothing is being recorded/);
  expect((await server.cli('record', 'start', path, '--overwrite')).data).toEqual({ started: true, path });
  await runsForAWhile();
  await remote.goto(`${site.url}/blue`);
  await runsForAWhile();
  const viewer = await viewers.open(server.url);
  onTestFinished(viewer.close);
  await viewer.page.locator('[part=recording]').waitFor();

  expect((await server.cli('record', 'stop')).data).toEqual({ path, bytes: statSync(path).size });
  await viewer.page.locator('[part=recording]').waitFor({ state: 'detached' });
  expect(await play(path)).toEqual({ colours: ['red', 'blue'], width: 480, height: 270 });
});

it('keeps what was recorded when the browser dies', async () => {
  const daemon = await startDaemon({ url: `${site.url}/red`, viewport: { width: 640, height: 360 } });
  onTestFinished(() => daemon.close());
  const path = await daemon.startRecording(join(folder, 'crash'));
  await expect.poll(() => readFileSync(path).includes('mdat')).toBe(true);
  const cdpUrl = daemon.cdpUrl();
  const cdp = await (await chromium.connectOverCDP(cdpUrl, { noDefaults: true })).newBrowserCDPSession();
  process.kill(
    (await cdp.send('SystemInfo.getProcessInfo')).processInfo.find(({ type }) => type === 'browser').id,
    'SIGKILL',
  );
  await expect.poll(() => daemon.cdpUrl()).not.toBe(cdpUrl);

  expect(await daemon.stopRecording()).toMatchObject({ path, endedEarly: 'The tab or the browser closed.' });
  expect((await play(path)).colours).toEqual(['red']);
});
