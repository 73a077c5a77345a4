import { setTimeout as sleep } from 'node:timers/promises';
import { StreamClient } from '@browser-stream/client';
import { WebSocket } from 'ws';
import { PAGES } from './pages/index.js';
import { withUsage } from './processes.js';

/** Viewers that take tiles and paint nothing, since fifty real ones would need the machine to themselves. */
export const equalCrowd = (count) => async (rig) => {
  await rig.open(PAGES.text);
  const renderer = { accepts: ['tiles'], render() {} };
  const clients = Array.from({ length: count }, () => new StreamClient(rig.server.url, { WebSocket, renderer }));
  await sleep(2500);
  let frames = 0;
  clients.forEach((client) => client.on('frame', () => frames++));
  const usage = await withUsage(rig.pid, async () => {
    for (let step = 0; step < 300; step++, await sleep(16))
      clients[0].send({ type: 'input_mouse', eventType: 'mouseWheel', x: 700, y: 400, deltaX: 0, deltaY: 10 });
  });
  clients.forEach((client) => client.close());
  return { framesEach: frames / count, ...usage };
};

/** One real viewer scrolls alone, and then beside 99 that ack after 20 to 1,460 ms. */
export const mixedCrowd = (rig) =>
  rig.withViewer(PAGES.text, {}, async ({ probe, measure }) => {
    const rate = ({ frames, seconds }) => frames.length / seconds;
    await probe('scroll');
    const aloneFps = rate(await probe('scroll'));
    const slow = Array.from({ length: 99 }, (_, index) => {
      const renderer = { accepts: ['tiles'], render: () => sleep(20 + (index * 1440) / 98) };
      return new StreamClient(rig.server.url, { WebSocket, renderer, pacing: 'ack' });
    });
    await sleep(4000);
    const { daemonCpu, memoryMb, ...crowded } = await measure(() => probe('scroll'));
    slow.forEach((client) => client.close());
    return { aloneFps, fps: rate(crowded), share: rate(crowded) / aloneFps, daemonCpu, memoryMb };
  });
