import { isDeepStrictEqual } from 'node:util';
import type { VideoChannel } from '../picture-source.js';
import { VideoLane, type LaneKind, type Seat } from './video-lane.js';

/** Where one tab's encoders come from. */
export interface VideoCodec {
  /** Starts what is slow to start, since video is likely to be needed. */
  warm(): void;
  /** Undefined if there is none to be had just now. */
  open(mayCapture: boolean): VideoChannel | undefined;
  /** Why that is, if it is not just that they are starting. */
  readonly problem?: string;
}

/** One tab's video encoders. Viewers on similar links share one. */
export class VideoLanes {
  readonly #lanes = new Set<VideoLane>();

  constructor(
    readonly codec: VideoCodec,
    private readonly nextSeq: () => number,
  ) {}

  join(seat: Seat, kind: LaneKind): VideoLane | undefined {
    let lane = [...this.#lanes].find(
      (each) => !each.hasFailed && isDeepStrictEqual(each.kind, kind) && each.suits(seat),
    );
    if (!lane) {
      const channel = this.codec.open(kind.mayCapture);
      if (!channel) return undefined;
      this.#lanes.add((lane = new VideoLane(kind, channel, this.nextSeq)));
    }
    seat.backlog = undefined;
    lane.seats.add(seat);
    return lane;
  }

  leave(seat: Seat, lane: VideoLane): void {
    lane.seats.delete(seat);
    if (!lane.seats.size && this.#lanes.delete(lane)) lane.channel.close();
  }
}
