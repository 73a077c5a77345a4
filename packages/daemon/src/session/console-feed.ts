import type { ConsoleLine } from '../browser/tabs/console.js';
import { LIMITS } from '../limits.js';
import type { Clock } from '../timing/clock.js';
import { RateLimit } from '../timing/rate-limit.js';
import type { Viewer } from './viewer.js';

const REPORT_LOSS_MS = 500;

/** Returns a function that passes a tab's console lines to its viewers, at a rate that leaves the link to the pictures. */
export function consoleFeed(viewers: ReadonlySet<Viewer>, clock: Clock): (line: ConsoleLine) => void {
  const lines = new RateLimit(LIMITS.consoleLinesPerSecond, LIMITS.consoleLineBurst, clock);
  const chars = new RateLimit(LIMITS.consoleCharsPerSecond, LIMITS.consoleCharBurst, clock);
  let lost = 0;
  const reportLoss = (): void => {
    for (const viewer of viewers) viewer.noteLostLines(lost);
    lost = 0;
  };
  return (line) => {
    if (lines.take(1) && chars.take(line.text.length)) for (const viewer of viewers) viewer.send(line);
    else if (lost++ === 0) clock.after(REPORT_LOSS_MS, reportLoss);
  };
}
