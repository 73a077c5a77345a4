import { InvalidArgumentError } from 'commander';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LIMITS } from '../limits.js';
import { decimal, duration, oneOf, port, sessionName, size } from './values.js';

const seeded = { seed: 7, numRuns: 300 };
const spaces = fc.string({ unit: fc.constantFrom(' ', '\t'), maxLength: 2 });
const format = oneOf(['jpeg', 'png'], { jpg: 'jpeg' });
const UNITS = { '': 1, ms: 1, s: 1000, sec: 1000, m: 60_000, min: 60_000, minutes: 60_000, h: 3_600_000 };

// Each gives what is typed and what it means.
const ports = fc.nat(65_535).map((number) => [String(number), number]);
const decimals = fc
  .tuple(fc.nat(400), fc.constantFrom('', 'x'))
  .map(([hundredths, suffix]) => [hundredths / 100 + suffix, hundredths / 100]);
const formats = fc.constantFrom(['png', 'png'], ['jpeg', 'jpeg'], ['jpg', 'jpeg']);
const sizes = fc
  .tuple(fc.nat(8000), spaces, fc.constantFrom(...'x×*, '), fc.nat(8000))
  .map(([width, space, by, height]) => [width + space + by + space + height, { width, height }]);
const durations = fc
  .tuple(fc.nat(500), fc.constantFrom('', ' '), fc.constantFrom(...Object.keys(UNITS)))
  .map(([count, space, unit]) => [count + space + unit, count * UNITS[unit]]);

it.each([
  ['port', port, ports],
  ['decimal', decimal, decimals],
  ['choice', format, formats],
  ['size', size, sizes],
  ['duration', duration, durations],
])('reads a %s in either case and with stray spaces', (_, parse, examples) => {
  fc.assert(
    fc.property(spaces, examples, spaces, (before, [text, meant], after) => {
      for (const typed of [text, text.toUpperCase()]) expect(parse(before + typed + after)).toEqual(meant);
    }),
    seeded,
  );
});

it.each([
  ['port', port, (value) => Number.isInteger(value) && value >= 0 && value <= 65_535],
  ['decimal', decimal, Number.isFinite],
  ['choice', format, (value) => ['jpeg', 'png'].includes(value)],
  ['size', size, ({ width, height }) => [width, height].every((side) => Number.isInteger(side) && side >= 0)],
  ['duration', duration, (value) => value >= 0 && value <= LIMITS.durationMs],
  // It becomes a file name.
  ['session name', sessionName, (value) => !/^[.-]|[/\\\s\0]/.test(value) && value.length >= 1 && value.length <= 40],
])('gives a usable %s or says what to write', (_, parse, isUsable) => {
  const piece = fc.oneof(
    fc.constantFrom(...'-+.exdhs /', '..', 'png', 'constructor', 'Infinity'),
    fc.nat(99_999).map(String),
    fc.string({ unit: 'binary', maxLength: 1 }),
  );
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 4 }), (text) => {
      try {
        return isUsable(parse(text));
      } catch (error) {
        return error instanceof InvalidArgumentError && /^(Use|Write) /.test(error.message);
      }
    }),
    { ...seeded, numRuns: 2000 },
  );
});
