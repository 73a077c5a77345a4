import type { BinaryUpdate } from '@browser-stream/protocol';

// VP9 profile 0, level 5.1, 8 bits.
const CODEC = 'vp09.00.51.08';
const DECODE_WAIT_MS = 2000;

/** Decodes video updates, one frame out for each that goes in. */
export class VideoFrames {
  #decoder?: VideoDecoder;
  #pending?: { resolve(frame: VideoFrame): void; reject(cause: unknown): void };

  /** WebCodecs exists only in secure contexts. */
  static get supported(): boolean {
    return typeof VideoDecoder === 'function';
  }

  async decode({ key, id, patches: [{ data }] }: BinaryUpdate): Promise<VideoFrame> {
    if (key && this.#decoder?.state !== 'configured') this.#open();
    const decoder = this.#decoder;
    if (!decoder) throw new Error('video did not start with a key frame');
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      return await new Promise<VideoFrame>((resolve, reject) => {
        this.#pending = { resolve, reject };
        timer = setTimeout(() => reject(new Error('the video decoder gave no frame')), DECODE_WAIT_MS);
        decoder.decode(new EncodedVideoChunk({ type: key ? 'key' : 'delta', timestamp: id, data }));
      });
    } catch (error) {
      this.close();
      throw error;
    } finally {
      clearTimeout(timer);
      this.#pending = undefined;
    }
  }

  close(): void {
    if (this.#decoder?.state === 'configured') this.#decoder.close();
    this.#decoder = undefined;
  }

  #open(): void {
    this.#decoder = new VideoDecoder({
      output: (frame) => (this.#pending ? this.#pending.resolve(frame) : frame.close()),
      error: (cause) => this.#pending?.reject(cause),
    });
    // Hardware decoders may hold frames back, and each frame here must be painted before the next is handed over.
    this.#decoder.configure({ codec: CODEC, optimizeForLatency: true, hardwareAcceleration: 'prefer-software' });
  }
}
