import { clampMaxFps } from '@browser-stream/protocol';
import type { Capture, CaptureSettings } from '../../browser/capture.js';
import { systemClock as clock } from '../../delivery/clock.js';
import { Link } from '../../delivery/link.js';
import { Pacer } from '../../delivery/pacer.js';
import type { Feed } from '../../encode/feed.js';
import { FrameStream } from '../../encode/frame-stream.js';
import { UpdateStream } from '../../encode/update-stream.js';
import type { Capability } from '../hub.js';
import type { Viewer } from '../viewer.js';

/** One viewer's pictures. */
class Watch {
  paused = false;
  readonly link = new Link(clock);
  readonly updates?: UpdateStream;
  readonly pacer: Pacer;
  /** When the viewer was sent its hello, until it has answered. */
  greetedAt?: number = clock.now();

  constructor(viewer: Viewer, feed: Feed) {
    const updates = (this.updates = viewer.has('tiles.1') ? new UpdateStream(feed, this.link, clock) : undefined);
    if (viewer.has('view.1')) updates?.setView(viewer.settings.viewWidth, viewer.settings.viewHeight);
    this.pacer = new Pacer(clock, this.link, updates ?? new FrameStream(feed), (data, taken) =>
      viewer.writePicture(data, Boolean(updates), taken),
    );
  }
}

/** Runs the capture while anyone watches, and gives each viewer its own paced stream of it. */
export function pictures(
  capture: Capture,
  feed: Feed,
  caps: Pick<CaptureSettings, 'maxWidth' | 'maxHeight'>,
): Capability {
  const watches = new Map<Viewer, Watch>();
  const configureCapture = (): void => {
    const watching = [...watches.values()].filter(({ paused }) => !paused);
    const exact = watching.some(({ updates }) => updates);
    if (!exact) feed.motion.stop();
    if (!watching.length) feed.clear();
    capture.configure(watching.length ? { ...feed.captureFormat(exact), ...caps } : undefined);
  };
  const withWatch =
    <Message>(handle: (message: Message, watch: Watch, viewer: Viewer) => void) =>
    (message: Message, viewer: Viewer): void =>
      handle(message, watches.get(viewer)!, viewer);

  capture.on('picture', (source) => feed.publish(source)).on('moved', () => feed.clear());
  feed.on('format', configureCapture).on('picture', () => watches.forEach(({ pacer }) => pacer.wake()));
  return {
    grants: ['window.1', 'tiles.1', 'view.1'],
    arrive(viewer) {
      watches.set(viewer, new Watch(viewer, feed));
      configureCapture();
    },
    join: (viewer) => watches.get(viewer)?.pacer.configure(viewer.settings),
    leave(viewer) {
      watches.get(viewer)?.pacer.stop();
      watches.delete(viewer);
      configureCapture();
    },
    on: {
      ack: withWatch(({ seq, heldMs }, { pacer }) => pacer.ack(seq, heldMs)),
      config: withWatch(({ maxFps, pacing }, { pacer }, viewer) => {
        pacer.configure({
          maxFps: clampMaxFps(maxFps),
          pacing: pacing === 'window' && !viewer.has('window.1') ? undefined : pacing,
        });
      }),
      view: withWatch(({ paused, width, height }, watch) => {
        // A client sends this as soon as it has the hello, which times the link before any picture has.
        if (watch.greetedAt !== undefined) watch.link.noteRoundTrip(clock.now() - watch.greetedAt);
        Object.assign(watch, { paused, greetedAt: undefined });
        watch.updates?.setView(width, height);
        configureCapture();
        watch.pacer.configure({ paused });
      }),
      refresh: withWatch((_message, { updates, link, pacer }) => {
        updates?.reset();
        // The viewer has thrown away whatever was in flight.
        link.forget();
        pacer.wake();
      }),
    },
  };
}
