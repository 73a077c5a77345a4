import type { Patch } from '@browser-stream/protocol';
import { rateNeededFor, SMOOTH_FPS } from './moving.js';
import type { Picture } from './picture.js';
import type { Size } from './raster.js';

interface Channel {
  encode(
    jpegBase64: string,
    settings: Size & { key: boolean; quantizer: number },
  ): Promise<{ key: boolean; data: Buffer }>;
  close(): void;
}

/** Where encoders come from. There may be none to be had just now. */
export interface VideoCodec {
  open(): Channel | undefined;
}

// The coarsest that still looks right. A faster link does not buy a finer one.
const GOOD_QUANTIZER = 34;
const WORST_QUANTIZER = 63;
// The share of the link that video may fill. The rest absorbs frames that come out large.
const LINK_SHARE = 0.75;
// One late ack on a fast link is no reason to switch, and neither is a lucky spell on a slow one.
const NARROW_FOR_MS = 250;
const WIDE_FOR_MS = 3000;
const WIDE_FACTOR = 3;

/** One viewer's video. It takes over from whole images while the link is too narrow for them. */
export class VideoStream {
  #channel?: Channel;
  #needsKey = true;
  #quantizer = GOOD_QUANTIZER;
  #wanted = false;
  #doubtedSince?: number;

  constructor(private readonly codec: VideoCodec) {}

  get running(): boolean {
    return this.#channel !== undefined;
  }

  /** Whether the link needs video for this picture. The answer changes only once the facts have, for a while. */
  isWanted(picture: Picture, size: Size, rate: number, now: number): boolean {
    const needed = rateNeededFor(picture, size);
    const agrees = this.#wanted ? rate < needed * WIDE_FACTOR : rate >= needed;
    this.#doubtedSince = agrees ? undefined : (this.#doubtedSince ?? now);
    if (now - (this.#doubtedSince ?? now) >= (this.#wanted ? WIDE_FOR_MS : NARROW_FOR_MS)) {
      this.#wanted = !this.#wanted;
      this.#doubtedSince = undefined;
    }
    return this.#wanted;
  }

  /** Every frame that this returns must be sent. Undefined if there is no encoder, or it failed. */
  async encode({ source }: Picture, size: Size, rate: number): Promise<{ key: boolean; patch: Patch } | undefined> {
    const channel = (this.#channel ??= this.codec.open());
    if (!channel) return undefined;
    const key = this.#needsKey;
    this.#needsKey = false;
    const frame = await channel
      .encode(source.base64, { ...size, key, quantizer: Math.round(this.#quantizer) })
      .catch(() => undefined);
    if (!frame) return void this.#close();
    // Sizes halve about every eight steps of the quantizer. It rises fast and falls slowly, so that it does not pulse.
    const overshoot = Math.log2(frame.data.length / ((rate * 1000 * LINK_SHARE) / SMOOTH_FPS));
    if (!frame.key)
      this.#quantizer = Math.max(
        GOOD_QUANTIZER,
        Math.min(WORST_QUANTIZER, this.#quantizer + Math.max(-0.5, overshoot * 3)),
      );
    return { key: frame.key, patch: { x: 0, y: 0, ...size, data: frame.data as Buffer<ArrayBuffer> } };
  }

  /** Something other than video went out, or the viewer lost its place. */
  interrupt(): void {
    this.#needsKey = true;
  }

  /** The motion is over. */
  stop(): void {
    this.#close();
    this.#wanted = false;
    this.#doubtedSince = undefined;
  }

  #close(): void {
    this.#channel?.close();
    this.#channel = undefined;
    this.#needsKey = true;
  }
}
