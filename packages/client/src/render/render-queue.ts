import {
  decodeUpdate,
  sniffImage,
  UPDATE_LIMITS,
  type BinaryUpdate,
  type ServerMessages,
} from '@browser-stream/protocol';
import type { ImageUpdate, Renderer, Update } from './renderer.js';

type Frame = ServerMessages['frame'];

export interface RenderQueueHost {
  ack(id: number, heldMs: number): void;
  /** Asks for a picture that depends on nothing before it. */
  refresh(withVideo: boolean): void;
  painted(update: Update): void;
  failed(cause: unknown): void;
}

// Only push pacing lets this many pile up. Starting afresh is then quicker than catching up.
const LONGEST_BACKLOG = 120;
const VIDEO_FAILURES = 3;

function toImage({ seq, data: base64, metadata }: Frame): ImageUpdate {
  const text = atob(base64);
  const data = new Uint8Array(text.length);
  // `Uint8Array.from` with a callback takes ten times as long, on the main thread, for every frame.
  for (let index = 0; index < text.length; index++) data[index] = text.charCodeAt(index);
  const header = sniffImage(data);
  if (!header) throw new Error('it is not a JPEG, PNG or WebP image');
  if (header.width * header.height > UPDATE_LIMITS.pixels) throw new Error('it is too large');
  return { kind: 'image', seq, data, metadata, ...header };
}

/** Hands updates to the renderer one at a time, and acks each when it is done. */
export class RenderQueue {
  #waiting: { item: Frame | BinaryUpdate; arrivedAt: number }[] = [];
  #paused = false;
  #running = false;
  #connection = 0;
  #newestSeq = -1;
  #awaitingKey = false;
  #videoFailures = 0;

  constructor(
    private readonly renderer: Renderer | undefined,
    private readonly host: RenderQueueHost,
  ) {}

  /** Forgets the connection, so that none of its acks reaches the next, whose `seq` may start lower. */
  reset(): void {
    this.#connection++;
    this.#waiting = [];
    this.#newestSeq = -1;
    this.#awaitingKey = false;
    // Each connection starts with H.264 again, and a viewer without it would use up its tries.
    this.#videoFailures = 0;
  }

  setPaused(paused: boolean): void {
    this.#paused = paused;
    void this.#run();
  }

  pushFrame(frame: Frame): void {
    if (frame.seq !== undefined && frame.seq < this.#newestSeq) return;
    this.#newestSeq = frame.seq ?? -1;
    // A whole image replaces whatever was waiting, and its ack covers theirs.
    this.#waiting = [{ item: frame, arrivedAt: performance.now() }];
    void this.#run();
  }

  pushBinary(data: ArrayBuffer): void {
    let item: BinaryUpdate;
    try {
      item = decodeUpdate(new Uint8Array(data));
    } catch (cause) {
      this.startAfresh();
      return this.host.failed(cause);
    }
    if (this.#waiting.length >= LONGEST_BACKLOG) this.startAfresh();
    if (this.#awaitingKey && !item.key) return this.host.ack(item.id, 0);
    this.#awaitingKey = false;
    this.#waiting.push({ item, arrivedAt: performance.now() });
    void this.#run();
  }

  startAfresh(): void {
    this.#waiting = [];
    this.#awaitingKey = true;
    this.host.refresh(this.#videoFailures < VIDEO_FAILURES);
  }

  async #run(): Promise<void> {
    if (this.#running) return;
    this.#running = true;
    for (let next; !this.#paused && (next = this.#waiting.shift());) {
      const { item, arrivedAt } = next;
      const connection = this.#connection;
      const isFrame = 'data' in item;
      let outcome: { update: Update } | { cause: unknown };
      try {
        const update = isFrame ? toImage(item) : item;
        await this.renderer?.render(update);
        outcome = { update };
      } catch (cause) {
        outcome = { cause };
      }
      if (connection !== this.#connection) continue;
      const id = isFrame ? item.seq : item.id;
      if ('cause' in outcome && !isFrame) {
        if (item.kind === 'video') this.#videoFailures++;
        this.startAfresh();
      }
      if (id !== undefined) this.host.ack(id, performance.now() - arrivedAt);
      if ('update' in outcome) this.host.painted(outcome.update);
      else if (isFrame || !this.#awaitsOtherCodec(item, outcome.cause)) this.host.failed(outcome.cause);
    }
    this.#running = false;
  }

  /** Firefox has H.264 only where the system does. The server answers the refresh with VP8, so nothing is wrong yet. */
  #awaitsOtherCodec({ kind }: BinaryUpdate, cause: unknown): boolean {
    const isUnsupported = (cause as Error | undefined)?.name === 'NotSupportedError';
    return kind === 'video' && isUnsupported && this.#videoFailures < VIDEO_FAILURES;
  }
}
