import { decodeUpdate, type BinaryUpdate, type ReplayRecord } from '@browser-stream/protocol';
import type { Session } from '../session/session.js';
import { RECORDER_ID, Viewer } from '../session/viewer.js';
import type { View } from '../session/views.js';
import { BlinkFilter } from './blink-filter.js';
import { Timeline } from './timeline.js';

/** Where a recorder's records go. */
export interface Tape {
  /** Settles when there is room for more. */
  write(record: ReplayRecord, startsChapter: boolean): Promise<unknown> | undefined;
}

const MAX_FPS = 10;
// A page in motion comes as whole images, which are spaced out to this many bytes a millisecond.
const MOTION_RATE = 150;
// A seek paints a chapter from its start, so a chapter ends before that would take long. These are rough milliseconds.
const COST = { chapter: 90, patch: 1.5, copy: 4, wholePicture: 12 };

function costOf({ copies, patches, width, height }: BinaryUpdate): number {
  const area = patches.reduce((total, patch) => total + patch.width * patch.height, 0);
  return patches.length * COST.patch + (copies.length && COST.copy) + (COST.wholePicture * area) / (width * height);
}

/** One more viewer, which follows the agent and writes to a tape. People do not see it among them. */
export class Recorder {
  /** In epoch milliseconds. */
  readonly startedAt = Date.now();
  readonly #startedOnClock: number;
  readonly #view: View;
  readonly #timeline: Timeline;
  readonly #blinks: BlinkFilter;
  readonly #unsubscribe: () => void;
  #isInGap = false;
  #isStopped = false;
  #chapterCost = 0;
  #written?: Promise<unknown>;

  constructor(
    private readonly session: Session,
    private readonly tape: Tape,
    recordsTakeovers: boolean,
  ) {
    const { views, control, context } = session;
    this.#startedOnClock = context.clock.now();
    this.#blinks = new BlinkFilter(context.clock, (update) => this.#writePicture(update));
    const isPersonActing = (): boolean => Boolean(control.holder || this.#view?.placement.shown?.presence.active);
    this.#timeline = new Timeline(session, isPersonActing, (happening) => {
      const at = this.now();
      this.#write({ at, type: 'event', event: { at, ...happening } });
    });
    const viewer = new Viewer(
      RECORDER_ID,
      { role: 'view' },
      { maxFps: MAX_FPS },
      ['tiles.1', 'agent.1'],
      (data, _, taken) =>
        typeof data === 'string' ? this.#hear(data, taken) : this.#see(data as Uint8Array<ArrayBuffer>, taken),
    );
    views.add(viewer);
    this.#view = views.of(viewer);
    const { shown } = this.#view.placement;
    if (shown) this.#timeline.noteAddress(shown.url);
    const followControl = (): void => this.#setGap(!recordsTakeovers && control.holder !== undefined);
    this.#unsubscribe = control.on('change', followControl);
    followControl();
  }

  /** Milliseconds since the start. */
  now(): number {
    return Math.round(this.session.context.clock.now() - this.#startedOnClock);
  }

  /** Whether the tape has the newest picture, or is not meant to. */
  get isCurrent(): boolean {
    const { pictures, stream } = this.#view;
    return this.#isInGap || !stream || pictures.isCurrent;
  }

  stop(): void {
    if (this.#isStopped) return;
    this.#blinks.flush();
    this.#isStopped = true;
    this.#unsubscribe();
    this.#timeline.stop();
    this.session.views.remove(this.#view.viewer);
  }

  #hear(text: string, taken: () => void): void {
    this.#timeline.hear(JSON.parse(text));
    queueMicrotask(taken);
  }

  #see(bytes: Uint8Array<ArrayBuffer>, taken: () => void): void {
    const { clock, log } = this.session.context;
    if (!this.#isInGap) this.#blinks.take(bytes);
    const { key, exact } = decodeUpdate(bytes);
    const restMs = key && !exact && this.#view.stream?.feed.isMoving ? bytes.length / MOTION_RATE : 0;
    Promise.resolve(this.#written).then(() => clock.after(restMs, taken), log.unexpected('recording a picture'));
  }

  #writePicture(bytes: Uint8Array<ArrayBuffer>): void {
    const update = decodeUpdate(bytes);
    this.#chapterCost = (update.key ? 0 : this.#chapterCost) + costOf(update);
    if (this.#chapterCost > COST.chapter) this.#view.pictures.makeNextWhole();
    this.#write({ at: this.now(), type: 'picture', update: bytes }, update.key);
  }

  #setGap(isInGap: boolean): void {
    if (isInGap === this.#isInGap) return;
    const { pictures } = this.#view;
    this.#blinks.flush();
    this.#isInGap = isInGap;
    if (isInGap) this.#write({ at: this.now(), type: 'gap' }, true);
    // This also voids a picture from the gap that is still being encoded.
    else pictures.setFeed(this.#view.stream?.feed);
    pictures.setView({ type: 'view', paused: isInGap });
  }

  #write(record: ReplayRecord, startsChapter = false): void {
    if (!this.#isStopped) this.#written = this.tape.write(record, startsChapter);
  }
}
