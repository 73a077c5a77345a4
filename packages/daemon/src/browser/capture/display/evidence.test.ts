import { expect, it } from 'vitest';
import { isDimmed } from './evidence.js';

const SIZE = { width: 8, height: 48 };
const filled = (colour) => new Int32Array(SIZE.width * SIZE.height).fill(colour);

it.each([
  ['a white page behind a dialog', 0xffffff, 0x666666, true],
  ['the first step of that', 0xffffff, 0xfcfcfc, true],
  ['a red page behind a dialog', 0xff0000, 0x660000, true],
  ['a dark page behind a dialog', 0x202124, 0x0d0d0e, true],
  ['a colour that drifts from yellow to green', 0x8f8f24, 0x808f24, false],
  ['a page that gets lighter', 0x666666, 0xffffff, false],
  ['a black page', 0, 0, false],
])('tells whether %s is dimmed', (_, before, now, expected) => {
  expect(isDimmed(filled(before), filled(now), SIZE)).toBe(expected);
});
