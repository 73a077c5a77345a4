import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { sniffImage, type FrameMetadata, type ImageHeader } from '@browser-stream/protocol';
import { ignore } from '../errors.js';
import type { Tab } from './tab.js';
import type { Tabs } from './tabs.js';

export interface CaptureSettings {
  format: 'jpeg' | 'png';
  quality?: number;
  maxWidth?: number;
  maxHeight?: number;
}

export interface Captured extends ImageHeader {
  bytes: Buffer;
  base64: string;
  quality?: number;
  metadata: FrameMetadata;
}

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
const KEEPS_LAST_FRAME_SINCE = 156;

/** The one screencast, which follows the active tab and runs only while it has settings. */
export class Capture extends EventEmitter<{ picture: [Captured]; running: []; moved: [] }> {
  /** Holds the browser to this rate, so that it does not compress pictures that nobody could use. 0 for no cap. */
  maxFps = 0;
  #ackAt = 0;
  #settings?: CaptureSettings;
  #tab?: Tab;
  #watchdog?: NodeJS.Timeout;
  #retake?: NodeJS.Timeout;
  #burst = { frames: 0, lastAt: 0 };
  #newestAt = 0;
  #croppedSince?: number;

  constructor(private readonly tabs: Tabs) {
    super();
    tabs.on('added', (tab) => {
      tab.cdp.on('Page.screencastFrame', (frame) => this.#receive(tab, frame));
      tab.cdp.on('Inspector.targetReloadedAfterCrash', () => tab === this.#tab && this.#restart());
      // Chromium can drop the only frame that a still page paints at its new size.
      tab.cdp.on('Page.frameResized', () => tab === this.#tab && this.#retakeIn(RESIZE_SETTLE_MS));
    });
    tabs.on('active', () => {
      this.emit('moved');
      this.#restart();
    });
  }

  get running(): boolean {
    return this.#tab !== undefined;
  }

  configure(settings: CaptureSettings | undefined): void {
    if (isDeepStrictEqual(settings, this.#settings)) return;
    this.#settings = settings;
    this.#restart();
  }

  /** A fresh start always takes a picture. */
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
  #retakeAfterBurst({ page }: Tab, now: number): void {
    if (parseInt(page.context().browser()?.version() ?? '') >= KEEPS_LAST_FRAME_SINCE) return;
    this.#burst = { frames: now - this.#burst.lastAt < BURST_OVER_MS ? this.#burst.frames + 1 : 1, lastAt: now };
    if (this.#burst.frames >= MOST_UNACKED) this.#retakeIn(BURST_OVER_MS);
  }

  #restart(): void {
    const before = this.#tab;
    const tab = (this.#tab = this.#settings && this.tabs.active);
    this.#stopExpecting();
    this.#burst.frames = this.#newestAt = 0;
    before?.tell('Page.stopScreencast');
    if (before !== tab) {
      this.#croppedSince = undefined;
      // A tab in the background neither paints nor shows its caret unless it believes that it has the focus.
      before?.tell('Emulation.setFocusEmulationEnabled', { enabled: false });
      tab?.tell('Emulation.setFocusEmulationEnabled', { enabled: true });
    }
    if (tab) {
      tab.cdp.send('Page.startScreencast', { ...this.#settings, sendLastFrame: true }).catch(ignore);
      // A start that meets a navigation halfway is refused or yields nothing.
      this.#expectFrame();
    }
    if (Boolean(before) !== Boolean(tab)) this.emit('running');
  }

  #receive(tab: Tab, { data, sessionId, metadata }: ScreencastFrame): void {
    // No ack waits for a viewer, so that one viewer's pace never reaches the others.
    const ack = (): void => tab.tell('Page.screencastFrameAck', { sessionId });
    const now = performance.now();
    this.#ackAt = this.maxFps ? Math.max(now, this.#ackAt + 1000 / this.maxFps) : now;
    if (this.#ackAt > now) setTimeout(ack, this.#ackAt - now).unref();
    else ack();
    if (tab !== this.#tab) return;
    this.#retakeAfterBurst(tab, now);
    const capturedAt = metadata.timestamp ? metadata.timestamp * 1000 : Date.now();
    // Chromium compresses frames on several threads, so a busy one sends them out of order. If it was its clock that
    // stepped back, the fresh start ends the wait.
    if (capturedAt < this.#newestAt) return this.#expectFrame();
    const bytes = Buffer.from(data, 'base64');
    const header = sniffImage(bytes);
    if (!header || header.format !== this.#settings?.format) return;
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
