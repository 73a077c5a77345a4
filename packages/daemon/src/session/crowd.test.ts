import { expect, it } from 'vitest';
import { chooseIntervals } from './crowd.js';

const intervalsFor = (delays, acting = -1) =>
  chooseIntervals(delays.map((ackDelayMs, index) => ({ ackDelayMs, isActing: index === acting })));

it('lets a few viewers run free, however slow', () => {
  expect(intervalsFor([5, 400, 1400])).toEqual([0, 0, 0]);
});

it('lets many run free if they are equally quick', () => {
  expect(intervalsFor([5, 6, 7, 5, 8])).toEqual([0, 0, 0, 0, 0]);
});

it('puts the slower ones of a crowd in step, but never someone who is acting', () => {
  expect(intervalsFor([5, 40, 110, 300, 900, 5000, 300], 6)).toEqual([0, 150, 150, 500, 1600, 1600, 0]);
});
