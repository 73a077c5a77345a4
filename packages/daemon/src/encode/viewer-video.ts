import type { Patch } from '@browser-stream/protocol';
import { rateNeededFor } from './whole-image.js';
import type { Picture } from './picture.js';
import type { Size } from '../size.js';

interface Channel {
  /** Undefined if the encoder has failed or gone. */
  encode(
    jpegBase64: string,
    settings: Size & { key: boolean; bitrate: number; h264: boolean },
  ): Promise<{ key: boolean; data: Buffer } | undefined>;
  close(): void;
}

/** Where encoders come from. There may be none to be had just now. */
export interface VideoCodec {
  open(): Channel | undefined;
}

// The least that looks right at 1280x720. A faster link does not buy more, and a smaller picture needs more a pixel.
const GOOD_BITRATE = 1_700_000;
const GOOD_PIXELS = 1280 * 720;
const LOWEST_BITRATE = 100_000;
// Reconfiguring upsets the encoder's own rate control, so small changes of the link are ignored.
const BITRATE_STEP = 1.3;
// The share of the link that video may fill. The rest absorbs frames that come out large.
const LINK_SHARE = 0.7;
// One late ack on a fast link is no reason to switch, and neither is a lucky spell on a slow one.
const NARROW_FOR_MS = 250;
// In bytes a millisecond: 8 Mbit/s, which late acks on a fast link never add up to.
const NARROW_RATE = 1000;
const WIDE_FOR_MS = 3000;
const WIDE_FACTOR = 3;

/** One viewer's video. It takes over from whole images while the link is too narrow for them. */
export class ViewerVideo {
  #channel?: Channel;
  #needsKey = true;
  #bitrate = 0;
  #h264 = true;
  #wanted = false;
  /** Since when the link's rate has spoken against `#wanted`. */
  #contradictedSince?: number;

  constructor(private readonly codec: VideoCodec) {}

  get running(): boolean {
    return this.#channel !== undefined;
  }

  /** Whether the link needs video for this picture. The answer changes only when the link has, for a while. */
  isWanted(picture: Picture, size: Size, rate: number, now: number): boolean {
    const needed = rateNeededFor(picture, size);
    const agrees = this.#wanted ? rate < needed * WIDE_FACTOR : rate >= needed;
    this.#contradictedSince = agrees ? undefined : (this.#contradictedSince ?? now);
    const isPlainlyNarrow = !this.#wanted && rate < Math.min(needed * 0.75, NARROW_RATE);
    if (isPlainlyNarrow || now - (this.#contradictedSince ?? now) >= (this.#wanted ? WIDE_FOR_MS : NARROW_FOR_MS)) {
      this.#wanted = !this.#wanted;
      this.#contradictedSince = undefined;
    }
    return this.#wanted;
  }

  /** Every frame that this returns must be sent, unless it is empty. Undefined if there is no encoder, or it failed. */
  async encode({ source }: Picture, size: Size, rate: number): Promise<{ key: boolean; patch: Patch } | undefined> {
    const channel = (this.#channel ??= this.codec.open());
    if (!channel) return undefined;
    const good = GOOD_BITRATE * ((size.width * size.height) / GOOD_PIXELS) ** 0.75;
    const bitrate = Math.round(Math.min(good, Math.max(LOWEST_BITRATE, rate * 8000 * LINK_SHARE)));
    if (
      bitrate > this.#bitrate * BITRATE_STEP ||
      bitrate < this.#bitrate / BITRATE_STEP ||
      bitrate === Math.round(good)
    )
      this.#bitrate = bitrate;
    const key = this.#needsKey;
    this.#needsKey = false;
    const frame = await channel.encode(source.base64, { ...size, key, bitrate: this.#bitrate, h264: this.#h264 });
    if (channel !== this.#channel) return undefined;
    if (!frame) return void this.#close();
    this.#needsKey ||= key && !frame.key;
    return { key: frame.key, patch: { x: 0, y: 0, ...size, data: frame.data as Buffer<ArrayBuffer> } };
  }

  /** The viewer could not decode something. Not every one has H.264, so VP8 is tried next. */
  noteDecodeFailure(): void {
    if (this.running) this.#h264 = false;
    this.#needsKey = true;
  }

  /** The motion is over. */
  stop(): void {
    this.#close();
    this.#wanted = false;
    this.#contradictedSince = undefined;
  }

  #close(): void {
    this.#channel?.close();
    this.#channel = undefined;
    this.#needsKey = true;
  }
}
