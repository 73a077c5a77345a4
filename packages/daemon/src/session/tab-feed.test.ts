import { afterEach, describe, expect, it, vi } from 'vitest';
import { Emitter } from '../emitter.js';
import { Log } from '../log/log.js';
import { PictureSettings } from './picture-settings.js';
import { TabFeed } from './tab-feed.js';

const log = new Log();
const IMAGE = { format: 'png', width: 100, height: 100, bytes: Buffer.alloc(100), metadata: {} };
const senderOf = (needs) => ({ paused: false, setFeed() {}, setInterval() {}, wake() {}, stopVideo() {}, ...needs });

function startFeed(settings = new PictureSettings({ settings: { quality: 20 }, log }), display) {
  const source = Object.assign(new Emitter(log), { configure: (wanted) => (source.settings = wanted) });
  return { source, settings, feed: new TabFeed({ screencast: source, display, video: { warm() {} } }, settings, log) };
}

afterEach(() => vi.useRealTimers());

it('captures only while someone looks, and losslessly only for tiles', () => {
  const { source, feed } = startFeed();
  const [base, tiles] = [senderOf({ takesTiles: false }), senderOf({ takesTiles: true })];
  feed.add(base);
  expect(source.settings).toEqual({ format: 'jpeg', quality: 20 });
  feed.add(tiles);
  expect(source.settings).toEqual({ format: 'png' });
  feed.remove(base);
  tiles.paused = true;
  feed.applyPolicy();
  expect(source.settings).toBeUndefined();
});

it('gives a viewer from another tab a later seq than any that it has had', () => {
  const still = startFeed();
  const busy = startFeed(still.settings);
  for (const { source } of [still, busy, busy]) source.emit('picture', IMAGE);
  still.feed.add(senderOf({ takesTiles: true }), true);
  expect(still.feed.latest.seq).toBeGreaterThan(busy.feed.latest.seq);
});

it('stops the screencast while the display is trusted, except for base viewers and for a proof', () => {
  const display = Object.assign(new Emitter(log), { doubt: 'unproven', setRunning() {} });
  const { source, feed } = startFeed(undefined, display);
  const become = (state) => (Object.assign(display, state).emit('change'), source.settings?.format);
  feed.add(senderOf({ takesTiles: true }));
  expect([become({}), become({ doubt: undefined }), become({ wantsProof: true })]).toEqual(['png', undefined, 'png']);
  feed.add(senderOf({ takesTiles: false }));
  expect(become({ wantsProof: false })).toBe('jpeg');
  display.emit('picture', { ...IMAGE, format: 'raw' });
  source.emit('picture', { ...IMAGE, format: 'jpeg' });
  expect([feed.latest.source.format, feed.latestCast.source.format]).toEqual(['raw', 'jpeg']);
});

it('gives pixels back to the display once, and only when no viewer can read them any more', () => {
  const recycled = [];
  const display = Object.assign(new Emitter(log), { setRunning() {}, recycle: ([number]) => recycled.push(number) });
  const { feed } = startFeed(undefined, display);
  const show = (number) => display.emit('picture', { ...IMAGE, format: 'raw', pixels: Int32Array.of(number) });
  let held = 1;
  feed.add(senderOf({ takesTiles: true, needs: ([number]) => number === held }));
  [1, 2].forEach(show);
  feed.checkpoints.take(500, feed.latest, 0);
  [3, 4].forEach(show);
  expect(recycled).toEqual([3]);
  held = 4;
  feed.checkpoints.take(500, feed.latest, 500);
  show(5);
  expect(recycled).toEqual([3, 1, 2]);
});

describe('motion', () => {
  async function play(change, frames, reportEvery = 1, isFar = false) {
    vi.useFakeTimers();
    const { source, feed } = startFeed();
    source.isFar = isFar;
    feed.add(senderOf({ takesTiles: true }));
    for (let frame = 0; frame < frames; frame++) {
      source.emit('picture', IMAGE);
      if (frame % reportEvery === 0) feed.reportChange(feed.latest, change);
      await vi.advanceTimersByTimeAsync(30);
    }
    return source;
  }
  const large = { changedShare: 0.9, dirtyShare: 0.9, scrolled: false };

  it('turns capture lossy while most of the page keeps changing, and back when it stops', async () => {
    const source = await play(large, 15);
    expect(source.settings).toEqual({ format: 'jpeg', quality: 80 });
    await vi.advanceTimersByTimeAsync(500);
    expect(source.settings).toEqual({ format: 'png' });
  });

  it('is noticed by a viewer that takes only a picture a second', async () => {
    expect((await play(large, 68, 33)).settings.format).toBe('jpeg');
  });

  it('includes scrolling, in smaller pictures, when the browser is far away', async () => {
    expect((await play({ ...large, scrolled: true }, 15, 1, true)).settings).toEqual({ format: 'jpeg', quality: 50 });
  });

  it.each([
    ['a page load', large, 4],
    ['scrolling text', { ...large, scrolled: true }, 60],
    ['a small animation', { ...large, dirtyShare: 0.1 }, 60],
  ])('is not %s', async (_, change, frames) => {
    expect((await play(change, frames)).settings.format).toBe('png');
  });
});
