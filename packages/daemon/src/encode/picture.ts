import type { CapturedImage, RawImage } from '../picture-source.js';

// A still picture can stay the newest for days, while viewers come and go.
const MOST_KEPT = 128;

/** One captured picture, with whatever has been made from it, so that viewers share the work. */
export class Picture<Source extends CapturedImage | RawImage = CapturedImage | RawImage> {
  readonly #made = new Map<string, Promise<unknown>>();

  constructor(
    readonly seq: number,
    readonly source: Source,
    /** Whether it is one of a moving page's, which go whole or as video and are never compared. */
    readonly isMotion: boolean = source.format === 'jpeg',
  ) {}

  get rawPixels(): Int32Array | undefined {
    return this.source.format === 'raw' ? this.source.pixels : undefined;
  }

  /** Runs `make` for the first caller with this key. Later callers get the same result, unless it failed. */
  once<T>(key: string, make: () => Promise<T>): Promise<T> {
    const made =
      (this.#made.get(key) as Promise<T> | undefined) ??
      make().catch((error: unknown) => {
        this.#made.delete(key);
        throw error;
      });
    // A map keeps the order of insertion, so inserting again makes the first key the least recently used.
    this.#made.delete(key);
    this.#made.set(key, made);
    if (this.#made.size > MOST_KEPT) this.#made.delete(this.#made.keys().next().value!);
    return made;
  }
}
