import type { FrameMetadata, ImageHeader } from '@browser-stream/protocol';

/** An image as it was captured. */
export interface Source extends ImageHeader {
  bytes: Buffer;
  base64: string;
  quality?: number;
  metadata: FrameMetadata;
}

/** One captured picture, with whatever has been made from it, so that viewers share the work. */
export class Picture {
  readonly #made = new Map<string, Promise<unknown>>();

  constructor(
    readonly seq: number,
    readonly source: Source,
  ) {}

  /** Runs `make` for the first caller with this key. Later callers get the same result. */
  once<T>(key: string, make: () => Promise<T>): Promise<T> {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return this.#made.get(key) as Promise<T>;
  }
}
