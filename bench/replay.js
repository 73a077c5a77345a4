import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { StreamClient } from '@browser-stream/client';
import { chromium } from 'playwright-core';
import send from 'send';
import sharp from 'sharp';
import { WebSocket } from 'ws';
import { withUsage } from './processes.js';
import { median, startSite } from './support.js';
import { stretchReplay } from './stretch-replay.js';

const PAGES = ['functions', 'stdtypes', 'os', 're', 'pathlib', 'asyncio-task', 'json', 'datetime'].map(
  (name) => `/python/library/${name}.html`,
);
const WORDS = ['context manager', 'regular expression', 'time zone', 'temporary file'];
const MINUTES = Number(process.env.BENCH_REPLAY_MINUTES ?? 10);
const ROUND_MS = 30_000;

/** Each round opens a page, reads down it and fills its search form. `atRest` is called when nothing is changing. */
async function actAsAgent(page, siteUrl, rounds, atRest) {
  for (let round = 0; round < rounds; round++) {
    const ends = sleep(ROUND_MS);
    await page.goto(siteUrl + PAGES[round % PAGES.length]);
    await page.mouse.move(700, 400);
    for (let step = 0; step < 6; step++) {
      await sleep(2500);
      if (step === 3) await atRest?.();
      await page.mouse.wheel(0, 400);
    }
    await page
      .locator('input[name=q]:visible')
      .first()
      .pressSequentially(WORDS[round % WORDS.length], { delay: 120 });
    await ends;
  }
}

/** Opens a file in a fresh player, and seeks all over it. `rests` are moments with the screenshots taken at them. */
async function play(browser, file, rests) {
  const script = readFileSync(new URL('../packages/element/dist/browser-replay.js', import.meta.url));
  const site = await startSite({
    '/': '<browser-replay></browser-replay><script src="/player.js"></script>',
    '/player.js': (_, response) => response.end(script),
    '/file': (request, response) => send(request, file).pipe(response),
  });
  const page = await browser.newPage();
  await page.goto(site.url);
  const timed = (event, settings) =>
    page.locator('browser-replay').evaluate(
      (player, [event, settings], start = performance.now()) =>
        new Promise((resolve) =>
          Object.assign(player, settings).addEventListener(event, () => resolve(performance.now() - start), {
            once: true,
          }),
        ),
      [event, settings],
    );
  const openMs = await timed('loadeddata', { src: '/file' });
  const duration = await page.locator('browser-replay').evaluate((player) => player.duration);
  const seeks = [];
  for (let seek = 1; seek <= 60; seek++)
    seeks.push(await timed('seeked', { currentTime: ((seek * 0.618) % 1) * duration }));
  let exact = 0;
  for (const { seconds, screenshot } of rests) {
    await timed('seeked', { currentTime: seconds });
    const shown = Buffer.from(
      (await page.locator('canvas').evaluate((canvas) => canvas.toDataURL())).split(',')[1],
      'base64',
    );
    const [ours, theirs] = await Promise.all(
      [shown, screenshot].map((png) => sharp(png).removeAlpha().raw().toBuffer()),
    );
    exact += Number(ours.equals(theirs));
  }
  const cdp = await page.context().newCDPSession(page);
  await cdp.send('HeapProfiler.collectGarbage');
  const { usedSize, backingStorageSize } = await cdp.send('Runtime.getHeapUsage');
  await Promise.all([page.close(), site.close()]);
  return {
    openMs,
    seekMs: median(seeks),
    worstSeekMs: Math.max(...seeks),
    heapMb: (usedSize + backingStorageSize) / 2 ** 20,
    exact,
  };
}

async function withAgent(rig, work) {
  const folder = mkdtempSync(join(tmpdir(), 'bs-replay-'));
  const agent = await chromium.connectOverCDP(await rig.server.cdpUrl(), { noDefaults: true });
  return work(agent, agent.contexts()[0].pages()[0], folder).finally(() =>
    agent.close().then(() => rmSync(folder, { recursive: true })),
  );
}

/** One job, recorded both ways at once, and then played as it is and at ten times the length. */
export const replayFile = (rig) =>
  withAgent(rig, async (agent, page, folder) => {
    const [replay, long] = ['job.bsr', 'long.bsr'].map((name) => join(folder, name));
    // A daemon makes one recording at a time, so the MP4 is asked of the browser in the way that the daemon would.
    const cdp = await agent.contexts()[0].newCDPSession(page);
    const { stream: handle } = await cdp.send('Page.startScreenRecording', {
      maxWidth: 3840,
      maxHeight: 2160,
      frameRate: 30,
    });
    await rig.server.cli('record', 'start', replay);
    const startedAt = readFileSync(replay).readDoubleBE(10);
    const rests = [];
    const atRest = async () =>
      rests.push({ seconds: (Date.now() - startedAt) / 1000, screenshot: await page.screenshot({ caret: 'initial' }) });
    await actAsAgent(page, rig.siteUrl, (MINUTES * 60_000) / ROUND_MS, atRest);
    await Promise.all([rig.server.cli('record', 'stop'), cdp.send('Page.stopScreenRecording')]);
    let mp4Bytes = 0;
    for (let data; ({ data } = await cdp.send('IO.read', { handle, size: 2 ** 20 })).data;)
      mp4Bytes += Buffer.byteLength(data, 'base64');
    await stretchReplay(replay, long, 10);
    const [{ exact, ...once }, tenTimes] = [
      await play(rig.viewers.browser, replay, rests),
      await play(rig.viewers.browser, long, []),
    ];
    const { size } = statSync(replay);
    const long10 = Object.fromEntries(Object.keys(once).map((name) => [`${name}At10x`, tenTimes[name]]));
    return {
      megabytes: size / 1e6,
      mp4Megabytes: mp4Bytes / 1e6,
      sizeRatio: size / mp4Bytes,
      rests: rests.length,
      exact,
      ...once,
      ...long10,
    };
  });

/** The daemon's and its browser's CPU for the same minute of work, watched live and then recorded. */
export const replayCpu = (rig) =>
  withAgent(rig, async (_, page, folder) => {
    const cpuMs = async (rounds) => (await withUsage(rig.pid, () => actAsAgent(page, rig.siteUrl, rounds))).cpuMs;
    const client = new StreamClient(rig.server.url, { WebSocket, renderer: { accepts: ['tiles'], render() {} } });
    await cpuMs(1);
    const liveCpuMs = await cpuMs(2);
    client.close();
    await rig.server.cli('record', 'start', join(folder, 'job.bsr'));
    const recordingCpuMs = await cpuMs(2);
    await rig.server.cli('record', 'stop');
    return { liveCpuMs, recordingCpuMs, ratio: recordingCpuMs / liveCpuMs };
  });
