import { EventEmitter } from 'node:events';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Capture } from './capture.js';

// The signature and the header chunk of a 1x1 PNG, which is all that is read here.
const PNG = Buffer.from('89504e470d0a1a0a0000000d494844520000000100000001', 'hex').toString('base64');

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function startCapture(version) {
  const cdp = Object.assign(new EventEmitter(), { send: vi.fn(async () => {}) });
  const tab = { cdp, tell() {}, page: { context: () => ({ browser: () => ({ version: () => version }) }) } };
  const tabs = Object.assign(new EventEmitter(), { active: tab });
  const capture = new Capture(tabs);
  tabs.emit('added', tab);
  capture.configure({ format: 'png' });
  return {
    starts: () => cdp.send.mock.calls.filter(([method]) => method === 'Page.startScreencast').length,
    paint(frames) {
      for (let frame = 0; frame < frames; frame++) {
        cdp.emit('Page.screencastFrame', { data: PNG, sessionId: 1, metadata: { deviceWidth: 1, deviceHeight: 1 } });
        vi.advanceTimersByTime(20);
      }
    },
  };
}

it('takes the picture again, once, after a burst whose end an older browser may have dropped', () => {
  const { starts, paint } = startCapture('150.0.7871.100');
  paint(50);
  expect(starts()).toBe(1);
  vi.advanceTimersByTime(300);
  expect(starts()).toBe(2);
  paint(1);
  vi.advanceTimersByTime(10_000);
  expect(starts()).toBe(2);
});

it('leaves that to a browser that keeps the last frame', () => {
  const { starts, paint } = startCapture('156.0.8078.73');
  paint(50);
  vi.advanceTimersByTime(10_000);
  expect(starts()).toBe(1);
});
