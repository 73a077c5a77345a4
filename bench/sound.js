import { setTimeout as sleep } from 'node:timers/promises';
import { PAGES } from './pages/index.js';
import { median } from './support.js';

/** Runs in the viewer's page. Notes when each block of sound is due at the speakers, and each break between blocks. */
function noteBlocks() {
  const { start } = AudioBufferSourceNode.prototype;
  const heard = (window.heard = { delays: [], gaps: 0, blocks: 0 });
  let [endsAt, wasLoud] = [0, true];
  AudioBufferSourceNode.prototype.start = function (when) {
    const { context, buffer } = this;
    const loudAt = buffer.getChannelData(0).findIndex((sample) => sample > 0.5);
    const dueAt = Date.now() + 1000 * (when - context.currentTime + loudAt / buffer.sampleRate);
    if (loudAt >= 0 && !wasLoud) heard.delays.push(dueAt % 1000);
    if (heard.blocks++ && when - endsAt > 0.001) heard.gaps++;
    [endsAt, wasLoud] = [when + buffer.duration, loudAt >= 0];
    start.call(this, when);
  };
}

/** On a slow link, the sound competes with a full-screen animation. */
export const soundDelay = (link) => (rig) =>
  rig.withViewer(
    PAGES.tone + (link.mbps ? '?moving' : ''),
    link,
    async ({ page }) => {
      await page.evaluate(noteBlocks);
      await page.mouse.click(600, 400);
      await page.waitForFunction('heard.blocks > 100');
      await page.evaluate('Object.assign(heard, { delays: [], gaps: 0 })');
      await sleep(10_000);
      const { delays, gaps } = await page.evaluate('heard');
      return { delayMs: median(delays), gaps };
    },
    { attributes: 'sound' },
  );
