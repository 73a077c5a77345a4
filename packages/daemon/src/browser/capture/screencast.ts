import { isDeepStrictEqual } from 'node:util';
import { sniffImage, type FrameMetadata } from '@browser-stream/protocol';
import { Emitter } from '../../emitter.js';
import type { Log } from '../../log/log.js';
import type { CapturedImage, CaptureSettings, PictureSource } from '../../picture-source.js';
import type { Cdp } from '../cdp.js';
import type { Connection } from '../connection/connection.js';

interface ScreencastFrame {
  data: string;
  sessionId: number;
  metadata: Omit<FrameMetadata, 'timestamp'> & { timestamp?: number };
}

const WATCHDOG_MS = 1000;
const RESIZE_SETTLE_MS = 150;
const CROP_BELIEVED_AFTER_MS = 300;
// Chromium drops frames while this many are unacked.
const MOST_UNACKED = 3;
const BURST_OVER_MS = 250;
// The browser is far if even the quickest of its last few answers to an ack took this long.
const FAR = { answers: 6, ms: 40 };
const KEEPS_LAST_FRAME_SINCE = 156;

/** One tab's pictures, from Chromium's screencast. It runs only while it has settings. */
export class Screencast extends Emitter<{ picture: [CapturedImage]; running: [boolean] }> implements PictureSource {
  maxFps = 0;
  #slowAnswers = 0;
  #ackAt = 0;
  #settings?: CaptureSettings;
  #watchdog?: NodeJS.Timeout;
  #retake?: NodeJS.Timeout;
  #burst = { frames: 0, lastAt: 0 };
  #newestAt = 0;
  #croppedSince?: number;

  constructor(
    private readonly cdp: Cdp,
    private readonly browser: Pick<Connection, 'kind' | 'version'>,
    log: Log,
  ) {
    super(log);
    cdp.on('Page.screencastFrame', (frame) => this.#receive(frame));
    cdp.on('Inspector.targetReloadedAfterCrash', () => this.#settings && this.#restart());
    // Chromium can drop the only frame that a still page paints, after a navigation or at its new size.
    cdp.on('Page.frameNavigated', ({ frame }) => this.#settings && !frame.parentId && this.#expectFrame());
    cdp.on('Page.frameResized', () => this.#settings && this.#retakeIn(RESIZE_SETTLE_MS));
  }

  get isFar(): boolean {
    return this.browser.kind !== 'launched' && this.#slowAnswers >= FAR.answers;
  }

  configure(settings: CaptureSettings | undefined): void {
    if (isDeepStrictEqual(settings, this.#settings)) return;
    this.emit('running', Boolean(settings));
    this.#settings = settings;
    this.#restart();
  }

  /** Gets a picture even of a still page, since Chromium takes one whenever a screencast starts. */
  #retakeIn(ms: number): void {
    clearTimeout(this.#retake);
    this.#retake = setTimeout(() => this.#restart(), ms).unref();
  }

  /** Starts again unless a usable frame comes soon. */
  #expectFrame(): void {
    this.#watchdog ??= setTimeout(() => this.#restart(), WATCHDOG_MS).unref();
  }

  #stopExpecting(): void {
    clearTimeout(this.#watchdog);
    this.#watchdog = undefined;
  }

  /** A browser without `sendLastFrame` may have dropped the final frame of a burst, and says nothing of it. */
  #retakeAfterBurst(now: number): void {
    if (this.browser.version >= KEEPS_LAST_FRAME_SINCE) return;
    this.#burst = { frames: now - this.#burst.lastAt < BURST_OVER_MS ? this.#burst.frames + 1 : 1, lastAt: now };
    if (this.#burst.frames >= MOST_UNACKED) this.#retakeIn(BURST_OVER_MS);
  }

  #restart(): void {
    this.#stopExpecting();
    clearTimeout(this.#retake);
    this.#burst.frames = this.#newestAt = 0;
    this.cdp.post('Page.stopScreencast');
    if (!this.#settings) return void (this.#croppedSince = undefined);
    this.cdp.post('Page.startScreencast', { ...this.#settings, sendLastFrame: true });
    // A start that meets a navigation halfway is refused or yields nothing.
    this.#expectFrame();
  }

  #receive({ data, sessionId, metadata }: ScreencastFrame): void {
    // No ack waits for a viewer, so that one viewer's pace never reaches the others.
    const ack = this.log.guard('acking a picture', async () => {
      const sentAt = performance.now();
      await this.cdp.attempt('Page.screencastFrameAck', { sessionId });
      this.#slowAnswers = performance.now() - sentAt > FAR.ms ? this.#slowAnswers + 1 : 0;
    });
    const now = performance.now();
    this.#ackAt = this.maxFps ? Math.max(now, this.#ackAt + 1000 / this.maxFps) : now;
    if (this.#ackAt > now) setTimeout(ack, this.#ackAt - now).unref();
    else ack();
    if (!this.#settings) return;
    this.#retakeAfterBurst(now);
    const capturedAt = metadata.timestamp ? metadata.timestamp * 1000 : Date.now();
    // Chromium compresses frames on several threads, so a busy one sends them out of order, and an older one is
    // dropped. If its clock was set back, every frame looks old. The watchdog then restarts, which forgets the time.
    if (capturedAt < this.#newestAt) return this.#expectFrame();
    const bytes = Buffer.from(data, 'base64');
    const header = sniffImage(bytes);
    if (!header || header.format !== this.#settings.format) return;
    this.#newestAt = capturedAt;
    this.#stopExpecting();

    // In a window smaller than its emulated viewport, the image is a crop that the metadata does not admit to.
    const cssPerPixel = metadata.deviceWidth / header.width;
    const shownHeight = header.height * cssPerPixel;
    const cropped =
      Math.abs(shownHeight - metadata.deviceHeight) > 2 * Math.max(1, cssPerPixel, shownHeight / header.width);
    // A frame that was drawn before a resize, like a popup's first, carries the size after it and so looks cropped too.
    // A click on it would land in the wrong place. Only a real crop lasts.
    if (!cropped) this.#croppedSince = undefined;
    else if (now - (this.#croppedSince ??= now) < CROP_BELIEVED_AFTER_MS) return this.#retakeIn(CROP_BELIEVED_AFTER_MS);
    this.emit('picture', {
      ...header,
      bytes,
      base64: data,
      quality: this.#settings.quality,
      metadata: {
        deviceWidth: metadata.deviceWidth,
        deviceHeight: cropped ? Math.round(shownHeight) : metadata.deviceHeight,
        pageScaleFactor: metadata.pageScaleFactor,
        offsetTop: metadata.offsetTop,
        scrollOffsetX: metadata.scrollOffsetX,
        scrollOffsetY: metadata.scrollOffsetY,
        timestamp: Math.floor(capturedAt),
      },
    });
  }
}
