import { setTimeout as sleep } from 'node:timers/promises';
import { StreamClient } from '@browser-stream/client';
import sharp from 'sharp';
import { ssim } from 'ssim.js';
import { WebSocket } from 'ws';
import { agentCommand } from './agent-command.js';
import { drawAnimation } from './pages/animation.js';
import { PAGES } from './pages/index.js';
import { withUsage } from './processes.js';
import { SLOW } from './rig.js';
import { median, percentile } from './support.js';

function summarise({ frames, seconds, ...rest }) {
  const ages = frames.map(({ ageMs }) => ageMs);
  return {
    fps: frames.length / seconds,
    ageMs: median(ages),
    age95Ms: percentile(ages, 0.95),
    kilobytesPerFrame: rest.kilobytes / frames.length,
    encoding: frames.at(-1)?.encoding,
    ...rest,
  };
}

/** The bytes include the half second after the input ends, in which the picture comes to rest. */
const thenRest = async (action) => {
  const result = await action;
  await sleep(500);
  return result;
};

const scroll = (path, link, style) => (rig) =>
  rig.withViewer(
    path,
    link,
    async ({ probe, measure }) => summarise(await measure(() => thenRest(probe('scroll')))),
    style,
  );
const click = (link) => (rig) =>
  rig.withViewer(PAGES.text, link, async ({ probe }) => ({ clickToPixelMs: median(await probe('clickToPixel', 15)) }));

async function similarity(page) {
  const scores = [];
  for (let sample = 0; sample < 5; sample++, await sleep(300)) {
    const pictures = await page.evaluate(`probes.sampleAnimation(${drawAnimation})`);
    const images = await Promise.all(
      pictures.map(async (base64) => ({
        width: 1280,
        height: 720,
        data: await sharp(Buffer.from(base64, 'base64')).ensureAlpha().raw().toBuffer(),
      })),
    );
    scores.push(ssim(...images, { downsample: false }).mssim);
  }
  return Math.min(...scores);
}

const motion = (path, link) => (rig) =>
  rig.withViewer(path, link, async ({ probe, measure, page }) => {
    await sleep(1000);
    const figures = summarise(await measure(() => probe('watch', 5000)));
    return path === PAGES.animation && link === SLOW ? { ...figures, ssim: await similarity(page) } : figures;
  });

/** Viewers that take tiles and paint nothing, since fifty real ones would need the machine to themselves. */
const crowd = (count) => async (rig) => {
  await rig.open(PAGES.text);
  const renderer = { accepts: ['tiles'], render() {} };
  const clients = Array.from({ length: count }, () => new StreamClient(rig.server.url, { WebSocket, renderer }));
  await sleep(2500);
  let frames = 0;
  clients.forEach((client) => client.on('frame', () => frames++));
  const usage = await withUsage(rig.pid, async () => {
    for (let step = 0; step < 150; step++, await sleep(33))
      clients[0].send({ type: 'input_mouse', eventType: 'mouseWheel', x: 700, y: 400, deltaX: 0, deltaY: 20 });
  });
  clients.forEach((client) => client.close());
  return { framesEach: frames / count, ...usage };
};

/** Each takes a rig and resolves with its figures. `base` ones also run on our daemon with no extensions. */
export const SCENARIOS = {
  type: {
    run: (rig) =>
      rig.withViewer(PAGES.text, {}, async ({ probe, measure, page }) => {
        await page.evaluate('probes.click(1000, 18)');
        await sleep(700);
        return measure(() => thenRest(probe('type', 'the quick brown fox runs')));
      }),
  },
  scroll: { run: scroll(PAGES.text, {}), base: true },
  'scroll-handbook': { run: scroll(PAGES.handbook, {}) },
  'scroll-pane': { run: scroll(PAGES.pane, {}) },
  'scroll-thumbnail': { run: scroll(PAGES.text, {}, 'width:320px;height:180px') },
  'scroll-slow': { run: scroll(PAGES.text, SLOW) },
  'scroll-handbook-slow': { run: scroll(PAGES.handbook, SLOW) },
  click: { run: click({}) },
  'click-slow': { run: click(SLOW) },
  'first-picture-slow': {
    run: (rig) => rig.withViewer(PAGES.text, SLOW, ({ firstPictureMs }) => ({ firstPictureMs })),
  },
  animation: { run: motion(PAGES.animation, {}), base: true },
  photograph: { run: motion(PAGES.photograph, {}) },
  'animation-slow': { run: motion(PAGES.animation, SLOW) },
  'photograph-slow': { run: motion(PAGES.photograph, SLOW) },
  'link-drop': {
    run: (rig) =>
      rig.withViewer(PAGES.animation, SLOW, async ({ probe, relay }) => {
        await sleep(1500);
        relay.link.mbps = 1;
        const { frames } = await probe('watch', 7000);
        const late = frames.filter(({ at }) => at > 3000);
        return {
          lastLateFrameMs: frames.findLast(({ ageMs }) => ageMs >= 400)?.at ?? 0,
          fps: late.length / 4,
          worstAgeMs: Math.max(...late.map(({ ageMs }) => ageMs)),
        };
      }),
  },
  still: {
    run: (rig) => rig.withViewer(PAGES.text, {}, ({ measure }) => sleep(2000).then(() => measure(() => sleep(10_000)))),
  },
  'agent-command': { run: agentCommand, oursOnly: true },
  'viewers-1': { run: crowd(1) },
  'viewers-50': { run: crowd(50) },
  ...Object.fromEntries(
    [
      [1280, 720],
      [1920, 1080],
      [3840, 2160],
    ].map(([width, height]) => [
      `size-${height}`,
      {
        oursOnly: true,
        async run(rig) {
          await rig.server.cli('set', 'viewport', width, height);
          const { fps, daemonCpu, memoryMb } = await scroll(PAGES.text, {}, `width:${width}px;height:${height}px`)(rig);
          // The CPU figure covers the rest after the three seconds of frames too.
          const cpuMsPerFrame = (daemonCpu * 35) / (fps * 3);
          return { fps, cpuMsPerFrame, cpuMsPerMegapixel: cpuMsPerFrame / ((width * height) / 1e6), memoryMb };
        },
      },
    ]),
  ),
  ...Object.fromEntries(
    Object.entries({
      80: {},
      20: { AGENT_BROWSER_STREAM_QUALITY: '20' },
      '20-small': {
        AGENT_BROWSER_STREAM_QUALITY: '20',
        AGENT_BROWSER_STREAM_MAX_WIDTH: '640',
        AGENT_BROWSER_STREAM_MAX_HEIGHT: '360',
      },
    }).map(([name, env]) => [
      `base-frame-${name}`,
      {
        env,
        async run(rig) {
          await rig.open(PAGES.animation);
          const sizes = [];
          const client = new StreamClient(rig.server.url, {
            WebSocket,
            renderer: { render: ({ data }) => void sizes.push(data.length / 1000) },
          });
          await sleep(2000);
          client.close();
          return { imageKilobytes: median(sizes) };
        },
      },
    ]),
  ),
};
