import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readUrlSettings } from './settings.js';

const seeded = { seed: 7, numRuns: 500 };

it('reads settings with stray spaces, and the pacing in any case', () => {
  const pacing = fc.mixedCase(fc.constantFrom('ack', 'push'));
  const width = fc.integer({ min: 1, max: 8000 });
  fc.assert(
    fc.property(fc.constantFrom('', '+', '%20%09'), pacing, fc.nat(120), width, (space, pacing, maxFps, viewWidth) => {
      const typed = { pacing, maxFps, viewWidth, token: 'aB.c', ext: `tiles.1${space},${space}view.1` };
      const query = Object.entries(typed).map(([name, value]) => `${name}=${space}${value}${space}`);
      expect(readUrlSettings(new URLSearchParams(query.join('&')))).toEqual({
        ...typed,
        pacing: pacing.toLowerCase(),
        ext: ['tiles.1', 'view.1'],
      });
    }),
    seeded,
  );
});

it('makes of any query settings that are in range or absent', () => {
  const value = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.double().map(String),
    fc.bigInt().map(String),
    fc.constant('9'.repeat(400)),
  );
  const names = fc.constantFrom('pacing', 'maxFps', 'viewWidth', 'viewHeight', 'ext', 'token');
  const fits = (number, min, max) =>
    number === undefined || (Number.isInteger(number) && number >= min && number <= max);
  fc.assert(
    fc.property(fc.array(fc.tuple(names, value)), (pairs) => {
      const { pacing, maxFps, viewWidth, viewHeight } = readUrlSettings(new URLSearchParams(pairs));
      expect([undefined, 'ack', 'push']).toContain(pacing);
      return fits(maxFps, 0, 120) && fits(viewWidth, 1, 65_535) && fits(viewHeight, 1, 65_535);
    }),
    seeded,
  );
});
