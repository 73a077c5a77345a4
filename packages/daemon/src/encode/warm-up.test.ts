import sharp from 'sharp';
import { expect, it, onTestFinished, vi } from 'vitest';
import { toScreencastPng } from './warm-up.js';

it('warms the fast decoder, and never falls back on the general one', async () => {
  const generalDecoder = vi.spyOn(sharp.prototype, 'ensureAlpha');
  const encoder = vi.spyOn(sharp.prototype, 'webp');
  onTestFinished(() => vi.restoreAllMocks());
  vi.resetModules();
  await (await import('./warm-up.js')).warmUp();
  expect(encoder).toHaveBeenCalled();
  expect(generalDecoder).not.toHaveBeenCalled();
});

it('writes PNGs that any decoder reads', async () => {
  const rgb = Buffer.from(Array.from({ length: 5 * 4 * 3 }, (_, index) => index * 37));
  expect(await sharp(toScreencastPng(rgb, 5)).raw().toBuffer()).toEqual(rgb);
});
