import sharp from 'sharp';
import { Emitter } from '../emitter.js';
import type { Log } from '../log/log.js';
import type { Picture } from './picture.js';
import { PATCH_PIXELS, spreadOf } from './regions.js';

/** What the tile encoder saw between two pictures. */
export interface Change {
  changedShare: number;
  dirtyShare: number;
  /** Part of it could be sent as a copy, or the page says that it scrolled. */
  scrolled: boolean;
}

// Motion starts and ends at different sizes, so that something near either does not flap.
const START_SHARE = 0.4;
const END_SHARE = 0.15;
// A page that is loading paints a few large changes too, but not this many for this long.
const START = { reports: 3, pictures: 5, ms: 300 };
const LONGEST_GAP_MS = 700;
// A busy browser pauses for a few hundred milliseconds in the middle of an animation.
const STILL_MS = 500;
const PROBE_MS = 250;
const CALM_PROBES = 2;
const PROBE_SHRINK = 8;
// Past this many PNG bytes a pixel, lossless capture itself holds the frame rate down.
const HEAVY_BYTES = 0.7;

/** The green of every few pixels. JPEG is deterministic, so a part that did not change decodes to the same values. */
async function sample({ source }: Picture, width: number, height: number): Promise<Uint8Array> {
  if (source.format !== 'raw') {
    const shrunk = sharp(source.bytes, { ignoreIcc: true }).resize(width, height, { fit: 'fill', kernel: 'nearest' });
    return shrunk.extractChannel('green').raw().toBuffer();
  }
  const pixelAt = (at: number): number => (Math.floor(at / width) * source.width + (at % width)) * PROBE_SHRINK;
  return new Uint8Array(width * height).map((_, at) => source.pixels[pixelAt(at)] >> 8);
}

/**
 * Tells when most of a page is moving, as in a video or a game.
 *
 * Motion starts when the tile encoder has reported several large changes in a row that were not scrolls. Pictures are
 * then sent whole or as video and no longer compared, so the end has to be found another way: a few times a second one is
 * shrunk and compared with the last such probe. Motion ends when little differs, or when pictures stop coming.
 */
export class MotionDetector extends Emitter<{ change: []; likely: [] }> {
  active = false;
  #run?: { firstSeq: number; startedAt: number; reports: number };
  #pictureAt = 0;
  #reportedSeq = 0;
  #heavy = false;
  #still?: NodeJS.Timeout;
  #probe?: { at: number; scroll: number; pixels: Promise<Uint8Array | undefined> };
  #calmProbes = 0;

  /** `isFar` says that the browser's link is too slow for lossless pictures to keep up, whatever they show. */
  constructor(
    private readonly isFar: () => boolean,
    log: Log,
  ) {
    super(log);
  }

  /** Takes the tile encoder's report on a lossless picture. With several viewers, the first report of each counts. */
  report({ seq, source }: Picture, { changedShare, dirtyShare, scrolled }: Change): void {
    if (this.active || seq <= this.#reportedSeq || changedShare === 0) return;
    this.#reportedSeq = seq;
    const now = performance.now();
    this.#heavy =
      source.format !== 'raw' && (this.isFar() || source.bytes.length > source.width * source.height * HEAVY_BYTES);
    const isLarge = this.#heavy ? changedShare >= START_SHARE : !scrolled && dirtyShare >= START_SHARE;
    if (!isLarge) return void (this.#run = undefined);
    const run = (this.#run ??= { firstSeq: seq, startedAt: now, reports: 0 });
    if (++run.reports === 2) this.emit('likely');
    if (run.reports >= START.reports && seq - run.firstSeq >= START.pictures && now - run.startedAt >= START.ms)
      this.#set(true);
  }

  /** Watches every picture for a pause, and the lossy ones for the end of the motion. */
  async observe(picture: Picture): Promise<void> {
    const { source } = picture;
    const [before, now] = [this.#probe, performance.now()];
    // A pause is measured between pictures. Reports are far apart on a slow link, where video is needed most.
    if (now - this.#pictureAt > LONGEST_GAP_MS) this.#run = undefined;
    this.#pictureAt = now;
    if (!this.active) return;
    this.#still?.refresh();
    if (!picture.isMotion || (before && now - before.at < PROBE_MS)) return;
    const [width, height] = [source.width, source.height].map((side) => Math.ceil(side / PROBE_SHRINK));
    const pixels = sample(picture, width, height).catch(this.log.unexpected('looking for motion'));
    const probe = (this.#probe = {
      at: now,
      scroll: source.metadata.scrollOffsetX + source.metadata.scrollOffsetY,
      pixels,
    });
    if (!before) return;
    // A page that scrolls may be text again, which only lossless pictures can tell.
    if (!this.#heavy && before.scroll !== probe.scroll) return this.stop();
    const [was, is] = await Promise.all([before.pixels, pixels]);
    if (!this.active || !was || !is) return;
    const squareSide = PATCH_PIXELS / PROBE_SHRINK;
    const share = spreadOf(
      is.map((value, at) => Number(value !== was[at])),
      width,
      squareSide,
      squareSide,
    );
    this.#calmProbes = share < END_SHARE ? this.#calmProbes + 1 : 0;
    if (this.#calmProbes >= CALM_PROBES) this.stop();
  }

  stop(): void {
    if (this.active) this.#set(false);
  }

  #set(active: boolean): void {
    this.active = active;
    this.#run = this.#probe = undefined;
    this.#calmProbes = 0;
    clearTimeout(this.#still);
    if (active) this.#still = setTimeout(() => this.stop(), STILL_MS).unref();
    this.emit('change');
  }
}
