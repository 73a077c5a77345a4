import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { systemClock } from '../timing/clock.js';
import { EventQueue } from './event-queue.js';
import { IdleTimer } from '../timing/idle-timer.js';
import { LinkEstimate } from './link-estimate.js';
import { Pacer } from './pacer.js';
import { RateLimit } from '../timing/rate-limit.js';

const clock = systemClock(expect.unreachable);
const tick = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function viewer(settings, { bytes = 10, onWrite = (packet, taken) => taken() } = {}) {
  let [newest, sentUpTo] = [0, 0];
  const sent = [];
  const link = new LinkEstimate(clock);
  const source = {
    dueInMs: () => (newest > sentUpTo ? 0 : Infinity),
    next: async () => ({ id: (sentUpTo = newest), data: { id: newest, length: bytes } }),
  };
  const pacer = new Pacer(clock, link, source, (packet, taken) => (sent.push(packet.id), onWrite(packet.data, taken)));
  pacer.configure(settings);
  return { pacer, link, sent, change: (ms) => (newest++, pacer.wake(), tick(ms)) };
}

describe('pacing', () => {
  it('tries a picture again, ever more slowly, until it can be encoded', async () => {
    const [write, onError] = [vi.fn(), vi.fn()];
    const next = vi.fn().mockRejectedValue(new Error('out of memory'));
    new Pacer(clock, new LinkEstimate(clock), { dueInMs: () => 0, next }, write, onError).wake();
    await tick(1000);
    expect([onError.mock.calls.length, write.mock.calls]).toEqual([4, []]);
    next.mockResolvedValue({ id: 1, data: [] });
    await tick(1000);
    expect(write).toHaveBeenCalledOnce();
  });

  it('pushes the newest picture once the socket has taken the last', async () => {
    let take;
    const { sent, change } = viewer({}, { onWrite: (_, taken) => (take = taken) });
    for (let count = 0; count < 5; count++) await change();
    take();
    await tick();
    expect(sent).toEqual([1, 5]);
  });

  it('keeps one frame in flight, whatever older or wild acks say', async () => {
    const { pacer, sent, change } = viewer({ pacing: 'ack' });
    await change();
    await change();
    pacer.ack(0);
    await change(10_000);
    expect(sent).toEqual([1]);
    pacer.ack(1e9);
    await tick();
    await change();
    expect(sent).toEqual([1, 3]);
    pacer.configure({ pacing: 'push' });
    await tick();
    expect(sent).toEqual([1, 3, 4]);
  });

  it('neither delays the first frame nor loses the last under a cap, and loosens at once', async () => {
    const { pacer, sent, change } = viewer({ maxFps: 2 });
    await change(50);
    await change(449);
    expect(sent).toEqual([1]);
    await tick(1);
    await change();
    expect(sent).toEqual([1, 2]);
    pacer.configure({ maxFps: 0 });
    await tick();
    expect(sent).toEqual([1, 2, 3]);
  });

  it('sends nothing while paused or once stopped', async () => {
    const { pacer, sent, change } = viewer({ paused: true });
    await change();
    pacer.stop();
    pacer.configure({ paused: false });
    await change();
    expect(sent).toEqual([]);
  });
});

describe('the window', () => {
  /** A page that changes 50 times a second, over a link with a round trip of 100 ms. */
  function overLink(bytes) {
    const wire = { rate: 625, freeAt: 0, delays: [], acking: true };
    const onWrite = ({ id }, taken) => {
      wire.freeAt = Math.max(wire.freeAt, clock.now()) + bytes / wire.rate;
      const delay = wire.freeAt - clock.now() + 100;
      wire.delays.push(delay);
      if (wire.acking) setTimeout(() => subject.pacer.ack(id, 5), delay + 5);
      taken();
    };
    const subject = viewer({ pacing: 'window' }, { bytes, onWrite });
    subject.link.noteRoundTrip(100);
    const run = async (seconds) => {
      wire.delays = [];
      for (let frame = 0; frame < seconds * 50; frame++) await subject.change(20);
      return { fps: wire.delays.length / seconds, worstMs: Math.max(...wire.delays) };
    };
    return { ...subject, wire, run };
  }

  it('carries every small picture across a long round trip', async () => {
    expect((await overLink(3000).run(2)).fps).toBe(50);
  });

  it('fills a narrow link without a long queue, and follows it down and up', async () => {
    const { run, wire } = overLink(20_000);
    for (const rate of [625, 125, 625]) {
      wire.rate = rate;
      await run(3);
      const { fps, worstMs } = await run(4);
      expect(fps).toBeGreaterThan((0.9 * rate * 1000) / 20_000);
      expect(worstMs).toBeLessThan(130 + (2 * 20_000) / rate);
    }
  });

  it('stops for a stalled viewer, and resumes on the newest picture', async () => {
    const { run, wire, sent, pacer } = overLink(300);
    wire.acking = false;
    await run(10);
    expect(sent.length).toBeLessThanOrEqual(8);
    pacer.ack(sent.at(-1), 10_000);
    await tick();
    expect(sent.at(-1)).toBe(500);
  });
});

it('keeps order, and the newest of each state, for a viewer that falls behind', () => {
  const [written, untaken] = [[], []];
  const sink = {
    write: (text, taken) => (written.push(text), untaken.push(taken)),
    describeLoss: (lines) => `lost ${lines}`,
  };
  const queue = new EventQueue(sink, { events: 10, chars: 1e6 });
  queue.push({ text: 'x'.repeat(70_000) });
  queue.push({ text: 'url 1', state: 'url' });
  queue.push({ text: 'url 2', state: 'url' });
  for (let line = 1; line <= 10; line++) queue.push({ text: `line ${line}`, log: true });
  while (untaken.length) untaken.shift()();
  expect(written.slice(1)).toEqual(['lost 8', 'url 2', 'line 9', 'line 10']);
});

it('goes idle only after a whole timeout with no touch and no work', async () => {
  const onIdle = vi.fn();
  let busy = true;
  const timer = new IdleTimer(clock, 1000, () => busy, onIdle);
  timer.start();
  await tick(5500);
  busy = false;
  timer.touch();
  await tick(999);
  expect(onIdle).not.toHaveBeenCalled();
  await tick(1);
  expect(onIdle).toHaveBeenCalledOnce();
});

it('allows a burst and then a steady rate', async () => {
  const limit = new RateLimit(10, 5, clock);
  expect([limit.spend(5), limit.spend(2), limit.take(1)]).toEqual([0, 200, false]);
  await tick(60_000);
  expect(limit.spend(6)).toBe(100);
});
