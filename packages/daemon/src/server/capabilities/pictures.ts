import type { Capture, CaptureSettings } from '../../browser/capture.js';
import { clampMaxFps } from '@browser-stream/protocol';
import { systemClock } from '../../delivery/clock.js';
import { Link } from '../../delivery/link.js';
import { Pacer } from '../../delivery/pacer.js';
import type { Feed } from '../../encode/feed.js';
import { FrameStream } from '../../encode/frame-stream.js';
import type { Capability } from '../hub.js';
import type { Viewer } from '../viewer.js';

/** Runs the capture while anyone watches, and gives each viewer its own paced stream of it. */
export function pictures(
  capture: Capture,
  feed: Feed,
  caps: Pick<CaptureSettings, 'maxWidth' | 'maxHeight'>,
): Capability {
  const pacers = new Map<Viewer, Pacer>();
  const configureCapture = (): void => {
    if (!pacers.size) feed.clear();
    capture.configure(pacers.size ? { ...feed.captureFormat(), ...caps } : undefined);
  };
  capture.on('picture', (source) => feed.publish(source)).on('moved', () => feed.clear());
  feed.on('format', configureCapture).on('picture', () => pacers.forEach((pacer) => pacer.wake()));
  return {
    arrive(viewer) {
      pacers.set(
        viewer,
        new Pacer(systemClock, new Link(systemClock), new FrameStream(feed), (data, taken) =>
          viewer.writePicture(data, false, taken),
        ),
      );
      configureCapture();
    },
    join: (viewer) => pacers.get(viewer)?.configure(viewer.settings),
    leave(viewer) {
      pacers.get(viewer)?.stop();
      pacers.delete(viewer);
      configureCapture();
    },
    on: {
      ack: ({ seq, heldMs }, viewer) => pacers.get(viewer)?.ack(seq, heldMs),
      config: ({ maxFps, pacing }, viewer) =>
        pacers
          .get(viewer)
          ?.configure({ maxFps: clampMaxFps(maxFps), pacing: pacing === 'window' ? undefined : pacing }),
    },
  };
}
