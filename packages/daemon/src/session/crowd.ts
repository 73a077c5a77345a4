/** How one viewer keeps up. */
export interface Pace {
  /** From sending a picture to its ack. */
  readonly ackDelayMs: number;
  /** Whether the person is clicking, typing or scrolling. */
  readonly isActing: boolean;
}

// Up to this many viewers each get updates of their own.
const FEW = 3;
const INTERVALS_MS = [150, 500, 1600];
// An interval must outlast a viewer's ack by a margin, or that viewer would miss ticks and need updates of its own.
const MARGIN = 0.85;

/**
 * How often each of a tab's viewers is given a new picture, with 0 for as often as it can take one.
 *
 * An update is shared only by viewers that go from and to the same pictures, which those at different paces seldom do.
 * So in a crowd, only the quickest and those who are acting run free. The rest move in step, at one of a few intervals.
 */
export function chooseIntervals(viewers: readonly Pace[]): number[] {
  // A viewer that has never acked has no known pace.
  const quickest = Math.min(...viewers.map(({ ackDelayMs }) => ackDelayMs || Infinity));
  return viewers.map(({ ackDelayMs, isActing }) => {
    if (viewers.length <= FEW || isActing || ackDelayMs <= quickest * 1.25 + 3) return 0;
    return INTERVALS_MS.find((interval) => ackDelayMs <= interval * MARGIN) ?? INTERVALS_MS.at(-1)!;
  });
}
