import type { FrameMetadata, ImageHeader } from '@browser-stream/protocol';

/** An image as it was captured. */
export interface Source extends ImageHeader {
  bytes: Buffer;
  base64: string;
  quality?: number;
  metadata: FrameMetadata;
}

// A still picture can stay the newest for days, while viewers come and go.
const MOST_KEPT = 128;

/** One captured picture, with whatever has been made from it, so that viewers share the work. */
export class Picture {
  readonly #made = new Map<string, Promise<unknown>>();

  constructor(
    readonly seq: number,
    readonly source: Source,
  ) {}

  /** Runs `make` for the first caller with this key. Later callers get the same result. */
  once<T>(key: string, make: () => Promise<T>): Promise<T> {
    const made = (this.#made.get(key) as Promise<T> | undefined) ?? make();
    // Put last again, so that what is dropped is what has gone unused longest.
    this.#made.delete(key);
    this.#made.set(key, made);
    if (this.#made.size > MOST_KEPT) this.#made.delete(this.#made.keys().next().value!);
    return made;
  }
}
