import type { Feed } from '../encode/feed.js';
import { MotionDetector, type Change } from '../encode/motion-detector.js';
import { Picture } from '../encode/picture.js';
import type { Log } from '../log/log.js';
import type { CapturedImage, ImageFormat, PictureSource } from '../picture-source.js';
import { chooseFormat, chooseMaxFps } from './capture-policy.js';
import type { PictureSender } from './picture-sender.js';
import type { PictureSettings } from './picture-settings.js';

/** Runs one tab's picture source as the capture policy says, and offers its newest picture to the tab's viewers. */
export class TabFeed implements Feed {
  latest?: Picture;
  readonly #senders = new Set<PictureSender>();
  readonly #motion: MotionDetector;
  readonly #subscriptions: (() => void)[];

  constructor(
    private readonly source: PictureSource,
    private readonly settings: PictureSettings,
    warmVideo: () => void,
    private readonly log: Log,
  ) {
    this.#motion = new MotionDetector(log);
    this.#subscriptions = [
      source.on('picture', (image) => this.#publish(image)),
      settings.on('baseFormat', () => {
        this.applyPolicy();
        // Viewers of a still page get it again in the new format.
        if (this.latest) this.#publish(this.latest.source);
      }),
      this.#motion.on('likely', () => this.#active.some(({ mayNeedVideo }) => mayNeedVideo) && warmVideo()),
      this.#motion.on('change', () => {
        this.applyPolicy();
        for (const sender of this.#senders) sender.stopVideo();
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

  reportChange(picture: Picture, change: Change): void {
    this.#motion.report(picture, change);
  }

  /** `isFromOtherTab` says that the viewer may have been sent a later `seq` than this feed's latest. */
  add(sender: PictureSender, isFromOtherTab: boolean): void {
    this.#senders.add(sender);
    sender.setFeed(this);
    this.applyPolicy();
    if (isFromOtherTab && this.latest && !this.settings.isNewest(this.latest.seq)) this.#publish(this.latest.source);
    else sender.wake();
  }

  remove(sender: PictureSender): void {
    this.#senders.delete(sender);
    this.applyPolicy();
  }

  applyPolicy(): void {
    const active = this.#active;
    if (!active.some(({ takesTiles }) => takesTiles)) this.#motion.stop();
    // With the source stopped, the picture would go on standing for a page that has changed.
    if (!active.length) this.latest = undefined;
    const format = chooseFormat(active, this.baseFormat, this.isMoving);
    this.source.configure(format && { ...format, ...this.settings.caps });
  }

  close(): void {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
  }

  get #active(): PictureSender[] {
    return [...this.#senders].filter(({ paused }) => !paused);
  }

  #publish(image: CapturedImage): void {
    this.source.maxFps = chooseMaxFps(this.#active);
    this.latest = new Picture(this.settings.nextSeq(), image);
    this.#motion.observe(this.latest).catch(this.log.unexpected('looking for motion'));
    for (const sender of this.#senders) sender.wake();
  }
}
