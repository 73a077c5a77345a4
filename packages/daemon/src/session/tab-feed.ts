import { Checkpoints } from '../encode/checkpoints.js';
import { rasterOf } from '../encode/decode.js';
import type { Feed } from '../encode/feed.js';
import { MotionDetector, type Change } from '../encode/motion-detector.js';
import { Picture } from '../encode/picture.js';
import { VideoLanes, type VideoCodec } from '../encode/video-lanes.js';
import type { Log } from '../log/log.js';
import type { CapturedImage, ImageFormat, PictureSource, RawImage, RawSource } from '../picture-source.js';
import { chooseFormat, chooseMaxFps } from './capture-policy.js';
import { chooseIntervals } from './crowd.js';
import type { PictureSender } from './picture-sender.js';
import type { PictureSettings } from './picture-settings.js';

export interface TabSources {
  screencast: PictureSource;
  display?: RawSource;
  video: VideoCodec;
}

const MOST_BORROWED = 16;

/** Runs one tab's picture sources as the capture policy says, and offers their newest picture to the tab's viewers. */
export class TabFeed implements Feed {
  latest?: Picture;
  latestCast?: Picture<CapturedImage>;
  readonly checkpoints = new Checkpoints();
  readonly video: VideoLanes;
  readonly #senders = new Set<PictureSender>();
  readonly #motion: MotionDetector;
  readonly #subscriptions: ((() => void) | undefined)[];
  /** The pixels of the display's last few pictures. */
  #borrowed: Int32Array[] = [];
  #wantedProof = false;

  constructor(
    private readonly sources: TabSources,
    private readonly settings: PictureSettings,
    private readonly log: Log,
  ) {
    const { screencast, display, video } = sources;
    this.video = new VideoLanes(video, () => settings.nextSeq());
    this.#motion = new MotionDetector(() => screencast.isFar, log);
    this.#subscriptions = [
      screencast.on('picture', (image) => this.#takeCast(image)),
      display?.on('picture', (image) => this.#takeRaw(image)),
      display?.on('change', () => this.#followDisplay(display)),
      settings.on('baseFormat', () => {
        this.applyPolicy();
        // Viewers of a still page get it again in the new format.
        this.#publishAgain();
      }),
      this.#motion.on('likely', () => this.#active.some(({ mayNeedVideo }) => mayNeedVideo) && video.warm()),
      this.#motion.on('change', () => {
        this.applyPolicy();
        for (const sender of this.#senders) sender.stopVideo();
        // The screencast gives an exact picture when its format changes. The display's last one is exact already.
        if (!this.isMoving && this.latest?.source.format === 'raw') this.#takeRaw(this.latest.source);
      }),
    ];
  }

  get baseFormat(): ImageFormat {
    return this.settings.baseFormat;
  }

  get isMoving(): boolean {
    return this.#motion.active;
  }

  get isCapturing(): boolean {
    return this.#active.length > 0;
  }

  /** Why the pictures do not come from the browser's virtual display, if it has one. */
  get whyNotDisplay(): string | undefined {
    if (this.settings.caps.maxWidth || this.settings.caps.maxHeight) return 'pictures have a maximum size';
    return this.#active.some(({ takesTiles }) => takesTiles) ? this.sources.display?.doubt : 'no viewer takes tiles';
  }

  reportChange(picture: Picture, change: Change): void {
    this.#motion.report(picture, change);
  }

  /** `isFromOtherTab` says that the viewer may have been sent a later `seq` than this feed's latest. */
  add(sender: PictureSender, isFromOtherTab: boolean): void {
    this.#senders.add(sender);
    sender.setFeed(this);
    this.applyPolicy();
    const offered = sender.takesTiles ? this.latest : this.latestCast;
    if (isFromOtherTab && offered && !this.settings.isNewest(offered.seq)) this.#publishAgain();
    else sender.wake();
  }

  remove(sender: PictureSender): void {
    this.#senders.delete(sender);
    this.applyPolicy();
  }

  applyPolicy(): void {
    const { screencast, display } = this.sources;
    const { caps } = this.settings;
    const hasTiles = this.#active.some(({ takesTiles }) => takesTiles);
    // With its source stopped, a picture would go on standing for a page that has changed.
    if (!this.isCapturing || (!hasTiles && this.latest !== this.latestCast)) this.latest = undefined;
    if (!hasTiles) this.#motion.stop();
    display?.setRunning(hasTiles && !caps.maxWidth && !caps.maxHeight);
    const format = chooseFormat(this.#active, {
      baseFormat: this.baseFormat,
      isMoving: this.isMoving,
      isFar: screencast.isFar,
      isOnDisplay: this.#isOnDisplay,
      wantsProof: Boolean(display?.wantsProof),
    });
    if (!format) this.latestCast = undefined;
    screencast.configure(format && { ...format, ...caps });
  }

  close(): void {
    for (const unsubscribe of this.#subscriptions) unsubscribe?.();
  }

  get #active(): PictureSender[] {
    return [...this.#senders].filter(({ paused }) => !paused);
  }

  get #isOnDisplay(): boolean {
    const { display } = this.sources;
    return display !== undefined && !display.doubt;
  }

  #followDisplay(display: RawSource): void {
    const startsProof = display.wantsProof && !this.#wantedProof;
    this.#wantedProof = display.wantsProof;
    // A proof needs exact pictures. If the page is still moving, that is noticed again.
    if (startsProof && display.doubt) this.#motion.stop();
    this.applyPolicy();
    const cast = this.latestCast;
    if (cast?.source.format !== 'png') return;
    // A screencast that was running all along gives no new picture of a still page.
    if (display.doubt && this.latest !== cast) this.#takeCast(cast.source);
    else if (startsProof) this.#offerAsProof(cast);
  }

  #takeCast(image: CapturedImage): void {
    const picture = (this.latestCast = new Picture(this.settings.nextSeq(), image));
    this.sources.screencast.maxFps = this.#isOnDisplay ? 0 : chooseMaxFps(this.#active);
    if (this.#isOnDisplay) for (const sender of this.#senders) sender.wake();
    else this.#publish(picture);
    this.#offerAsProof(picture);
  }

  #takeRaw(image: RawImage): void {
    this.sources.display!.maxFps = chooseMaxFps(this.#active.filter(({ takesTiles }) => takesTiles));
    this.#publish(new Picture(this.settings.nextSeq(), image, this.isMoving));
    this.#recycleAllBut(image.pixels);
  }

  /** Gives the display back the pixels that no viewer holds, is being sent or can be offered. */
  #recycleAllBut(newest: Int32Array): void {
    const [senders, offered] = [[...this.#senders], this.checkpoints.pictures.map(({ rawPixels }) => rawPixels)];
    const older = this.#borrowed.filter((pixels) => pixels !== newest);
    const kept = older.filter((pixels) => offered.includes(pixels) || senders.some((sender) => sender.needs(pixels)));
    for (const pixels of older) if (!kept.includes(pixels)) this.sources.display!.recycle(pixels);
    this.#borrowed = [...kept, newest].slice(-MOST_BORROWED);
  }

  #offerAsProof(picture: Picture<CapturedImage>): void {
    const { display } = this.sources;
    const { source } = picture;
    if (!display?.wantsProof || source.format !== 'png') return;
    rasterOf(picture, source)
      .then((raster) => display.compareWith({ ...raster, format: 'raw', metadata: source.metadata }))
      .catch(this.log.unexpected('checking the display'));
  }

  #publishAgain(): void {
    const { latest, latestCast } = this;
    if (latestCast) this.#takeCast(latestCast.source);
    if (latest && this.latest === latest)
      this.#publish(new Picture(this.settings.nextSeq(), latest.source, latest.isMotion));
  }

  #publish(picture: Picture): void {
    this.latest = picture;
    this.#motion.observe(picture).catch(this.log.unexpected('looking for motion'));
    const takers = this.#active.filter(({ takesTiles }) => takesTiles);
    chooseIntervals(takers).forEach((intervalMs, index) => takers[index].setInterval(intervalMs));
    for (const sender of this.#senders) sender.wake();
  }
}
