import type { PageLog } from '../../browser/console.js';
import { systemClock } from '../../delivery/clock.js';
import { RateLimit } from '../../delivery/rate-limit.js';
import { LIMITS } from '../../limits.js';
import type { Capability, Hub } from '../hub.js';

const REPORT_LOSS_MS = 500;

/** Passes on the page's log, at a rate that leaves the link to the pictures. */
export function consoleFeed(hub: Hub, log: PageLog): Capability {
  const lines = new RateLimit(systemClock, LIMITS.consoleLinesPerSecond, LIMITS.consoleLineBurst);
  const chars = new RateLimit(systemClock, LIMITS.consoleCharsPerSecond, LIMITS.consoleCharBurst);
  let lost = 0;
  const reportLoss = (): void => {
    for (const viewer of hub.viewers) viewer.noteLostLines(lost);
    lost = 0;
  };
  log.on('message', (message) => {
    if (!hub.viewers.size) return;
    if (lines.take(1) && chars.take(message.text.length)) hub.broadcast(message);
    else if (lost++ === 0) setTimeout(reportLoss, REPORT_LOSS_MS).unref();
  });
  return {};
}
