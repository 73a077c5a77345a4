import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LIMITS } from '../limits.js';
import { readEnvironment } from './environment.js';

const seeded = { seed: 7, numRuns: 300 };
const spaces = fc.string({ unit: fc.constantFrom(' ', '\t', '\r'), maxLength: 2 });
const NUMBERS = [
  ['AGENT_BROWSER_STREAM_PORT', 'port', 0, 65_535],
  ['AGENT_BROWSER_STREAM_QUALITY', 'quality', 0, 100],
  ['AGENT_BROWSER_STREAM_MAX_WIDTH', 'maxWidth', 1, 65_535],
  ['AGENT_BROWSER_STREAM_MAX_HEIGHT', 'maxHeight', 1, 65_535],
  ['AGENT_BROWSER_IDLE_TIMEOUT_MS', 'idleTimeoutMs', 0, LIMITS.durationMs],
];

it.each(NUMBERS)('reads %s with stray spaces, and sets nothing else', (name, option, min, max) => {
  fc.assert(
    fc.property(spaces, fc.integer({ min, max }), spaces, (before, value, after) => {
      expect(readEnvironment({ [name]: before + value + after })).toEqual({ [option]: value });
    }),
    seeded,
  );
});

it.each(NUMBERS)('makes of any %s a value in range or the default', (name, option, min, max) => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.double().map(String), fc.bigInt().map(String));
  fc.assert(
    fc.property(text, (typed) => {
      const value = readEnvironment({ [name]: typed })[option];
      return value === undefined || (value >= min && value <= max);
    }),
    seeded,
  );
});

it('splits browser arguments at commas and new lines, but not within a value', () => {
  const flag = fc.constantFrom(
    '--no-sandbox',
    '--window-position=0,0',
    '--lang=en-US,fr',
    '--user-agent=A (B, like C)',
  );
  const separator = fc.constantFrom(',', ', ', ' , ', ',,', '\n', ',\n', '\r\n');
  fc.assert(
    fc.property(fc.array(flag), separator, fc.boolean(), (flags, separator, trails) => {
      const typed = flags.join(separator) + (trails ? separator : '');
      expect(readEnvironment({ AGENT_BROWSER_ARGS: typed }).args).toEqual(flags);
    }),
    seeded,
  );
});

it('takes an empty secret for none', () => {
  expect(readEnvironment({ BROWSER_STREAM_SECRET: '' }).secret).toBeUndefined();
});
