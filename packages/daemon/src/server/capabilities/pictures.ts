import { clampMaxFps } from '@browser-stream/protocol';
import type { CaptureSettings } from '../../browser/capture.js';
import type { RemoteBrowser } from '../../browser/remote-browser.js';
import { systemClock as clock } from '../../delivery/clock.js';
import { Link } from '../../delivery/link.js';
import { Pacer } from '../../delivery/pacer.js';
import type { Feed } from '../../encode/feed.js';
import { FrameStream } from '../../encode/frame-stream.js';
import { SMOOTH_FPS } from '../../encode/moving.js';
import { UpdateStream } from '../../encode/update-stream.js';
import { VideoStream, type VideoCodec } from '../../encode/video.js';
import type { Capability } from '../hub.js';
import type { Viewer } from '../viewer.js';

// In bytes a millisecond: 16 Mbit/s.
const MAY_NEED_VIDEO_RATE = 2000;

/** One viewer's pictures. */
class Watch {
  paused = false;
  readonly link = new Link(clock);
  readonly updates?: UpdateStream;
  readonly pacer: Pacer;
  /** When the viewer was sent its hello, until it has answered. */
  greetedAt?: number = clock.now();

  constructor(viewer: Viewer, feed: Feed, codec: VideoCodec) {
    const video = viewer.has('video.1') ? new VideoStream(codec) : undefined;
    const updates = (this.updates = viewer.has('tiles.1')
      ? new UpdateStream(feed, this.link, clock, video)
      : undefined);
    if (viewer.has('view.1')) updates?.setView(viewer.settings.viewWidth, viewer.settings.viewHeight);
    this.pacer = new Pacer(clock, this.link, updates ?? new FrameStream(feed), (data, taken) =>
      viewer.writePicture(data, Boolean(updates), taken),
    );
  }
}

/** Runs the capture while anyone watches, and gives each viewer its own paced stream of it. */
export function pictures(
  { capture, video }: RemoteBrowser,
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
  const tellOfVideo = (viewer: Viewer, reason = video.problem): void =>
    viewer.send({ type: 'video_status', available: !reason, reason }, 'video_status');
  /** Tells a viewer that is turned away, once, and again when it has got an encoder after all. */
  const codecFor = (viewer: Viewer): VideoCodec => {
    let turnedAway = false;
    return {
      open() {
        const { full } = video;
        if (full !== turnedAway)
          tellOfVideo(viewer, full ? 'All video encoders are in use by other viewers.' : undefined);
        turnedAway = full;
        return video.open();
      },
    };
  };
  const withWatch =
    <Message>(handle: (message: Message, watch: Watch, viewer: Viewer) => void) =>
    (message: Message, viewer: Viewer): void =>
      handle(message, watches.get(viewer)!, viewer);

  capture
    .on('picture', (source) => {
      const allOnVideo = [...watches.values()].every(({ paused, updates }) => paused || updates?.isVideo);
      capture.maxFps = allOnVideo ? SMOOTH_FPS : 0;
      feed.publish(source);
    })
    .on('moved', () => feed.clear());
  feed.on('format', configureCapture).on('picture', () =>
    watches.forEach(({ pacer, updates }) => {
      updates?.lookAhead();
      pacer.wake();
    }),
  );
  video.on('change', () => watches.forEach((_watch, viewer) => tellOfVideo(viewer)));
  feed.motion.on(
    'likely',
    () =>
      [...watches].some(([viewer, { link }]) => viewer.has('video.1') && link.rate < MAY_NEED_VIDEO_RATE) &&
      video.warm(),
  );
  feed.motion.on('change', () => watches.forEach(({ updates }) => updates?.stopVideo()));
  return {
    grants: ['window.1', 'tiles.1', 'view.1', 'video.1'],
    arrive(viewer) {
      watches.set(viewer, new Watch(viewer, feed, codecFor(viewer)));
      configureCapture();
    },
    join(viewer) {
      if (video.problem) tellOfVideo(viewer);
      watches.get(viewer)?.pacer.configure(viewer.settings);
    },
    leave(viewer) {
      watches.get(viewer)?.pacer.stop();
      watches.get(viewer)?.updates?.stopVideo(true);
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
        if (paused) watch.updates?.stopVideo();
        configureCapture();
        watch.pacer.configure({ paused });
      }),
      refresh: withWatch(({ video: keepsVideo = true }, { updates, link, pacer }) => {
        if (!keepsVideo) updates?.stopVideo(true);
        updates?.reset();
        // The viewer has thrown away whatever was in flight.
        link.forget();
        pacer.wake();
      }),
    },
  };
}
