import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { FrameMetadata } from '@browser-stream/protocol';
import { Emitter } from '../../../emitter.js';
import type { RawImage, RawSource } from '../../../picture-source.js';
import type { Size } from '../../../size.js';
import type { Tab } from '../../tabs/tab.js';
import { areEqual, Evidence, isDimmed } from './evidence.js';
import { PagePosition } from './page-position.js';
import { findShown, isStillShown } from './shown-tab.js';
import type { VirtualDisplay } from './virtual-display.js';

const UNPROVEN = 'the display has not matched the page';
// Another tab, or a dialog of Chromium's, repaints at least this share of the picture.
const LARGE_SHARE = 0.5;
const RECHECK_AFTER_MS = 700;
const RECHECK_PATIENCE_MS = 300;
const LOCATE_EVERY_MS = 250;

/**
 * One tab's pictures, from the virtual display.
 *
 * Nothing tells us what the display shows, so it is doubted until proven: the tab must be in front, and a picture from
 * the tab's screencast must equal one that was read from the display. From then on the screencast can stop. Anything
 * that might put other pixels there brings the doubt back before those pixels go out. As a last resort, the proof is
 * repeated whenever the picture comes to rest after a large change.
 */
export class DisplaySource extends Emitter<{ picture: [RawImage]; change: [] }> implements RawSource {
  maxFps = 0;
  doubt?: string = UNPROVEN;
  #isRunning = false;
  /** Known while the tab is in front. */
  #tabTargetId?: string;
  /** Present while a proof is being sought. */
  #evidence?: Evidence;
  /** The screencast's last picture, kept until a proof is found. */
  #cast?: RawImage;
  /** The tab's size, which only the screencast can tell. */
  #size?: Size;
  #metadata?: FrameMetadata;
  /** What went out with the last picture. The page may have told a newer position since. */
  #publishedMetadata?: FrameMetadata;
  #last?: Int32Array;
  #paintedPixels = 0;
  #isReading = false;
  #recheck?: NodeJS.Timeout;
  readonly #position: PagePosition;

  constructor(
    private readonly tab: Tab,
    private readonly display: VirtualDisplay,
  ) {
    super(tab.log);
    this.#position = new PagePosition(tab.cdp, (position, isFinal) => {
      const before = this.#metadata;
      if (this.doubt || !before) return;
      this.#metadata = { ...before, ...position };
      const isNews = isFinal || position.pageScaleFactor !== before.pageScaleFactor;
      if (isNews && !isDeepStrictEqual(this.#publishedMetadata, this.#metadata)) this.#publish(Date.now());
    });
    const startOver = (): void => this.#startOver(UNPROVEN);
    tab.cdp.on('Page.frameResized', startOver);
    tab.cdp.on('Page.javascriptDialogOpening', startOver);
    tab.cdp.on('Page.javascriptDialogClosed', startOver);
    tab.on('crashed', startOver);
    const subscriptions = [
      display.windows.on('painted', (pixels) => this.#notePainted(pixels)),
      display.windows.on('replaced', startOver),
    ];
    tab.on('navigated', () => (this.doubt ? this.#notePainted(Infinity) : this.#recheckLater()));
    tab.on('closed', () => {
      this.setRunning(false);
      for (const unsubscribe of subscriptions) unsubscribe();
    });
  }

  get wantsProof(): boolean {
    return this.#evidence !== undefined;
  }

  setRunning(running: boolean): void {
    if (running === this.#isRunning) return;
    this.#isRunning = running;
    this.tab.setAwake('shown', running);
    this.#startOver(UNPROVEN);
  }

  compareWith(cast: RawImage): void {
    const evidence = this.#evidence;
    if (!evidence) return;
    const { size } = this.display;
    if (cast.width > size.width || cast.height > size.height)
      return this.#setDoubt('the viewport is larger than the display');
    const isNewSize = cast.width !== this.#size?.width || cast.height !== this.#size.height;
    if (isNewSize && !this.doubt) return this.#startOver(UNPROVEN);
    this.#cast = cast;
    this.#size = { width: cast.width, height: cast.height };
    if (isNewSize || !evidence.hasCast)
      evidence.noteRead((this.#last = this.doubt ? this.display.read(cast) : this.#last!));
    if (!this.doubt && !evidence.hasCast) this.#after(RECHECK_PATIENCE_MS, () => this.#startOver(UNPROVEN));
    evidence.noteCast(cast.pixels);
    this.#weighEvidence();
  }

  recycle(pixels: Int32Array): void {
    if (pixels !== this.#last) this.display.spares.put(pixels.buffer);
  }

  #startOver(why: string): void {
    clearTimeout(this.#recheck);
    this.#tabTargetId = this.#cast = this.#size = this.#last = this.#evidence = undefined;
    this.#setDoubt(why);
    this.#notePainted(Infinity);
  }

  #setDoubt(why: string | undefined): void {
    this.doubt = why;
    this.emit('change');
  }

  #notePainted(pixels: number): void {
    if (!this.#isRunning) return;
    this.#paintedPixels += pixels;
    if (this.#isReading) return;
    this.#isReading = true;
    this.#keepUp()
      .catch(this.log.unlessGone('reading the display'))
      .finally(() => (this.#isReading = false))
      .catch(this.log.unexpected('reading the display'));
  }

  async #keepUp(): Promise<void> {
    // One frame may come as several rectangles.
    await setImmediate();
    while (this.#isRunning && this.#paintedPixels) {
      const { width, height } = this.#size ?? this.display.size;
      const isLarge = this.#paintedPixels >= width * height * LARGE_SHARE;
      this.#paintedPixels = 0;
      const startedAt = performance.now();
      if (this.#tabTargetId) await this.#read(this.#tabTargetId, isLarge);
      else if (isLarge) await this.#locate();
      const restMs = this.maxFps && startedAt + 1000 / this.maxFps - performance.now();
      if (restMs > 0) await sleep(restMs, undefined, { ref: false });
    }
  }

  async #locate(): Promise<void> {
    const { tab } = this;
    const found = tab.dialogs.isOpen ? { why: 'a dialog is open' } : await findShown(tab.connection.cdp, tab.targetId);
    if (!this.#isRunning) return;
    if ('why' in found || tab.dialogs.isOpen) {
      if ('why' in found) this.#setDoubt(found.why);
      return sleep(LOCATE_EVERY_MS, undefined, { ref: false });
    }
    this.#tabTargetId = found.tabTargetId;
    this.#evidence = new Evidence();
    this.#setDoubt(UNPROVEN);
  }

  async #read(tabTargetId: string, isLarge: boolean): Promise<void> {
    const [size, before, readAt] = [this.#size, this.#last, Date.now()];
    const pixels = size && this.display.read(size);
    // No event says that another tab has come forward. The answer comes after any event about these pixels, too.
    // A small paint is checked too, since the memory may hold a large one whose news is still on its way.
    const mayBeOther = this.display.pageCount > 1;
    if (mayBeOther && !(await isStillShown(this.tab.connection.cdp, tabTargetId))) return this.#startOver(UNPROVEN);
    if (!pixels || size.width !== this.#size?.width || size.height !== this.#size.height) return;
    if (!this.doubt && before && areEqual(before, pixels)) return this.recycle(pixels);
    if (!this.doubt && before && isDimmed(before, pixels, size)) return this.#startOver(UNPROVEN);
    this.#last = pixels;
    if (!this.doubt) {
      this.#publish(readAt);
      if (isLarge) this.#recheckLater();
      if (isLarge) this.#position.refresh().catch(this.log.unexpected('asking for the scroll position'));
    }
    this.#evidence?.noteRead(pixels);
    this.#weighEvidence();
  }

  #weighEvidence(): void {
    const agreement = this.#evidence?.agreement;
    if (!agreement || isDimmed(this.#cast!.pixels, this.#last!, this.#cast!)) return;
    const wasDoubted = this.doubt;
    clearTimeout(this.#recheck);
    this.#metadata = this.#cast!.metadata;
    this.#evidence = this.#cast = undefined;
    this.#setDoubt(undefined);
    if (!wasDoubted) return;
    // Even an equal picture goes out, so that viewers let go of the screencast's copy.
    this.#publish(Date.now());
    if (agreement !== 'now') this.#recheckLater();
  }

  #recheckLater(): void {
    if (this.#evidence) {
      this.#evidence = undefined;
      this.emit('change');
    }
    this.#after(RECHECK_AFTER_MS, () => {
      this.#evidence = new Evidence();
      this.emit('change');
    });
  }

  #after(ms: number, call: () => void): void {
    clearTimeout(this.#recheck);
    this.#recheck = setTimeout(this.log.guard('checking the display', call), ms).unref();
  }

  #publish(timestamp: number): void {
    this.#publishedMetadata = this.#metadata;
    const metadata = { ...this.#metadata!, timestamp };
    this.emit('picture', { format: 'raw', ...this.#size!, pixels: this.#last!, metadata });
  }
}
